// Shows one check at a time, and saves each ruling at once. The server never sends the judge's verdict.

const labelling = { questions: [], at: 0, given: new Map(), total: 0, labelled: 0, keys: {} };
const labelsAt = byId("labelling") && `/api/runs/${encodeURIComponent(JSON.parse(byId("labelling").dataset.run))}`;

async function drawQuestions() {
  Object.assign(labelling, await call("GET", `${labelsAt}/questions`), { at: 0, given: new Map() });
  showQuestion();
}

async function showAgreement() {
  if (!byId("agreement")) return;
  const { lines } = await call("GET", `${labelsAt}/calibration`);
  byId("agreement").replaceChildren(element("pre", "", lines.join("\n")));
}

function goTo(at) {
  labelling.at = Math.max(0, at);
  showQuestion();
}

function keyButton(key, label, click, isPressed) {
  labelling.keys[key] = click;
  const attributes = { class: "plain", click, "aria-keyshortcuts": key, "aria-pressed": isPressed?.toString() };
  return element("button", attributes, element("bdi", "", label), element("kbd", { "aria-hidden": "true" }, key));
}

function rulingView(question) {
  const said = element("p", { class: "said wrong", role: "alert" });
  const reason = keepTyped(element("input", { id: "reason", autocomplete: "off", dir: "auto" }), "reason", question.key);
  const rule = (value) => () =>
    attempt(said, async () => {
      await call("POST", `${labelsAt}/labels`, { key: question.key, value, by: byId("by").value, reason: reason.value });
      labelling.given.set(question.key, value);
      goTo(labelling.questions.indexOf(question) + 1);
      // A run with a judge may have manual checks too, and a label on one of those gives no figures.
      showAgreement().catch(() => {});
    });
  const answers = question.scale.length
    ? question.scale.map(([level, anchor]) => [String(level), `${level}: ${anchor}`, level])
    : [["y", "It holds", true], ["n", "It does not", false]];
  labelling.keys.r = () => reason.focus();
  reason.addEventListener("keydown", ({ key }) => ["Enter", "Escape"].includes(key) && byId("question").focus());
  return element(
    "section",
    "card verdicts",
    element("small", "", question.case, question.check !== question.criterion && ` · ${question.check}`),
    element("h3", { class: "asked", dir: "auto" }, question.criterion),
    element("div", "answers", answers.map(([key, label, value]) => keyButton(key, label, rule(value), labelling.given.get(question.key) === value))),
    element("div", "controls", element("label", "wide", element("span", "", "Your reason, if you like ", element("kbd", "", "r")), reason)),
    element("div", "answers", labelling.at > 0 && keyButton("b", "Back", () => goTo(labelling.at - 1)), keyButton("s", "Skip", () => goTo(labelling.at + 1))),
    said,
  );
}

function questionView(question) {
  const part = (title, text) => text !== null && [element("h4", "", title), textBlock(text, { open: true })];
  const evidence = [part("Input", question.input), part("Reference", question.reference), part("Answer", question.answer)];
  return element("div", "trial", rulingView(question), element("section", "card", evidence));
}

function endView(left) {
  const said = element("p", { class: "said wrong", role: "alert" });
  return element(
    "div",
    "card empty",
    element("p", "", element("b", "", left ? `That was this sample. ${number(left)} more have no label.` : "Every check of this run has a label.")),
    element("p", "", "The labels are in ", element("code", "", "labels.jsonl"), ". Commit it, so that others can check the judge too."),
    element(
      "div",
      "answers",
      labelling.at > 0 && keyButton("b", "Back", () => goTo(labelling.at - 1)),
      left > 0 && keyButton("m", "Label more", () => attempt(said, drawQuestions)),
    ),
    said,
  );
}

function showQuestion() {
  const { questions, at, total } = labelling;
  const labelled = labelling.labelled + labelling.given.size;
  const position = questions[at] ? `Check ${at + 1} of ${questions.length} in this sample. ` : "";
  labelling.keys = {};
  byId("counts").textContent = `${position}${number(labelled)} of the run's ${counted(total, "check")} labelled.`;
  byId("question").replaceChildren(questions[at] ? questionView(questions[at]) : endView(total - labelled));
  byId("question").focus({ preventScroll: true });
  scrollTo(0, 0);
}

if (labelsAt) {
  keepTyped(byId("by"), "labeller");
  byId("by").addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    byId("question").focus();
  });
  document.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(labelling.keys, event.key) || !isShortcut(event) || event.repeat) return;
    event.preventDefault();
    labelling.keys[event.key]();
  });
  attempt(byId("counts"), drawQuestions);
  if ("hasAgreement" in byId("labelling").dataset) showAgreement().catch(() => {});
}
