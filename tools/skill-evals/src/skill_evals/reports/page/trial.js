// One trial: its checks, and the steps that they rest on. A "shown trial" is a trial with the page's
// texts, its result, and the elements of its steps, so that a check can lead to them.

const TONES = { held: "pass", failed: "fail", pending: "manual", excused: "skip" };
const isSettled = (check) => ["held", "excused"].includes(check.status);

function shownTrial(trial, result, { steps, texts }) {
  return { ...trial, result, steps: steps[trial.steps], texts, stepViews: [], expectedView: null };
}

function checkView(check, shown) {
  const fact = (label, text) => text && [element("dt", "", label), element("dd", "", text)];
  const code = (text) => text && element("code", { dir: "auto" }, text);
  const lead = (label, target) =>
    element("button", { class: "link", click: () => reveal(target()) }, label);
  const note = check.note.length > SHORT.characters ? textBlock(check.note) : check.note;
  return element(
    "li",
    `check ${TONES[check.status] ?? "error"}`,
    element("p", "", element("span", "badge", check.status), " ", element("bdi", "", check.name)),
    element("dl", "", fact("Expected", code(check.expected)), fact("Got", code(check.actual))),
    note && element("div", { class: "reason", dir: "auto" }, note),
    check.steps?.length > 0 && lead("Go to the evidence", () => shown.stepViews[check.steps[0]]),
    check.expected.includes("…") && lead("See all that was expected", () => shown.expectedView),
  );
}

// The checks of a turn that was never reached all say the same.
function withoutRepeats(checks) {
  const alike = Map.groupBy(checks, (check) => JSON.stringify(check));
  return [...alike.values()].map(([check, ...more]) => (more.length ? { ...check, name: `${check.name} × ${more.length + 1}` } : check));
}

function checksView(shown) {
  const list = (checks) => element("ul", "checks", withoutRepeats(checks).map((check) => checkView(check, shown)));
  const settled = shown.checks.filter(isSettled);
  const open = shown.checks.filter((check) => !isSettled(check));
  open.sort((a, b) => (b.status === "failed") - (a.status === "failed"));
  const held = settled.filter((check) => check.status === "held").length;
  const title = `${number(held)} held${held < settled.length ? `, ${settled.length - held} excused` : ""}`;
  const expected = () => textBlock(shown.texts[shown.result.expected]);
  shown.expectedView = folded("What the case expects", expected, shown.wasOfNoUse);
  return element(
    "div",
    "",
    shown.verdict === "WAITING" && element("p", "quiet", "This trial is not graded yet."),
    list(open),
    settled.length > 0 && folded(title, () => list(settled), !open.length && settled.length <= 5),
    shown.expectedView,
    element("small", "", shown.facts.join(" · ")),
  );
}

function partView([label, textNumber, style], texts, words, differsAt) {
  const text = texts[textNumber];
  let marks = words.map((each) => findWords(text, each)).filter(Boolean);
  if (differsAt !== undefined) {
    const word = /^\s*\S{0,40}/u.exec(text.slice(differsAt, differsAt + 200))[0];
    marks = marks.map(([from, to]) => [from, from < differsAt ? Math.min(to, differsAt) : to]).filter(([from]) => from !== differsAt);
    marks.push([differsAt, differsAt + word.length, "difference"]);
  }
  const block = () => textBlock(text, { marks, isDiff: style === "diff" });
  return { isMarked: marks.length > 0, label, style, block };
}

// One step, which several trials may share. `difference` says where it first differs from another.
function stepView(index, owners, difference = {}) {
  const [{ steps, texts }] = owners;
  const step = steps[index];
  const marking = owners.flatMap((shown) =>
    shown.checks.filter((check) => check.marks && check.steps.includes(index)),
  );
  const words = marking.map((check) => check.words);
  const parts = step.parts.map((part, at) =>
    partView(part, texts, words, at === difference.part ? difference.at : undefined),
  );
  const isInView = parts.some((part) => part.isMarked && part.style !== "folded");
  const names = [...new Set(marking.map((check) => check.name))];
  const tone = step.wentWrong ? "fail" : "skip";
  const view = element(
    "li",
    `step-of-trial ${step.kind}${marking.length ? " marked" : ""}`,
    element("h4", "", element("bdi", "", step.title), " ", step.status && element("span", `badge ${tone}`, step.status)),
    step.kind !== "ruling" && names.map((name) => element("p", "flag", "Evidence for: ", element("bdi", "", name))),
    parts.map(({ isMarked, label, style, block }) =>
      style === "folded"
        ? folded(label, block, isMarked && !isInView)
        : element("div", "part", label && element("small", "", label), block()),
    ),
  );
  for (const shown of owners) shown.stepViews[index] = view;
  return view;
}

function stepsView(shown, indexes) {
  return element("ol", "steps", indexes.map((index) => stepView(index, [shown])));
}

function indexesOf(shown, isWanted) {
  return [...shown.steps.keys()].filter((index) => isWanted(shown.steps[index].kind));
}

const conversationOf = (shown) => indexesOf(shown, (kind) => kind !== "ruling");

function systemView(shown, marks = []) {
  if (shown.system === null) return null;
  return folded("System prompt", () => textBlock(shown.texts[shown.system], { marks }));
}

function rulingsView(shown) {
  const rulings = indexesOf(shown, (kind) => kind === "ruling");
  return [
    (rulings.length > 0 || shown.judge.length > 0) && element("h3", "", "Rulings"),
    stepsView(shown, rulings),
    shown.judge.map(([prompt, reply]) => [
      folded("The judge's prompt", () => textBlock(shown.texts[prompt])),
      folded("The judge's reply", () => textBlock(shown.texts[reply])),
    ]),
  ];
}

function trialView(shown) {
  return element(
    "div",
    "trial",
    element("section", "card verdicts", element("h3", "", "Checks ", badge(shown.verdict)), checksView(shown)),
    element(
      "section",
      "card",
      element("h3", "", "Conversation"),
      systemView(shown),
      stepsView(shown, conversationOf(shown)),
      rulingsView(shown),
    ),
  );
}
