// On a review's page: follow it while it runs, decide on each edit, and mark an issue as wrong.

const facts = byId("facts");
const reviewAt = `/api/reviews/${facts.dataset.review}`;
const edits = [...document.querySelectorAll(".edit")];
const views = [];
let decisions = JSON.parse(facts.dataset.decisions);

const isInAWrongIssue = (edit) => decisions[edit.closest("aside").dataset.id] === false;
const acceptedEdits = () => edits.filter((edit) => decisions[edit.dataset.id] && !isInAWrongIssue(edit));
const openEdits = () => edits.filter((edit) => !(edit.dataset.id in decisions) && !isInAWrongIssue(edit));

function showDecisions() {
  for (const show of views) show();
  if (byId("decided")) byId("decided").textContent = `${acceptedEdits().length} of ${counted(edits.length, "edit")} accepted, ${openEdits().length} open`;
}

// They are saved one after another, so that an answer is never older than the one before it.
let saving = Promise.resolve();
function decide(choose, said) {
  saving = saving.then(() =>
    attempt(said, async () => {
      decisions = await call("PATCH", `${reviewAt}/decisions`, choose());
      showDecisions();
    }),
  );
}

// Pressing it again takes the decision back.
function decisionButton(label, id, value, said) {
  const click = () => decide(() => ({ [id]: decisions[id] === value ? null : value }), said);
  const button = element("button", { class: "plain", click }, label);
  views.push(() => button.setAttribute("aria-pressed", decisions[id] === value));
  return button;
}

function decoyForm(issue, said) {
  const reason = element("input", { placeholder: "Why, such as: given elsewhere", "aria-label": "Why it is no issue" });
  const form = element(
    "form",
    "",
    element("div", "answers", keepTyped(reason, "decoy", issue.dataset.id), element("button", "plain", "Add as a decoy")),
    element("small", "", "This adds a test to the check's inventory, with a copy of the whole document."),
  );
  const add = async () => {
    const files = await call("POST", `${reviewAt}/decoys`, { issue: issue.dataset.id, reason: reason.value });
    reason.forget();
    form.replaceChildren(element("pre", "", files.map((file) => `Wrote ${file}`).join("\n")));
    reveal(form.firstChild);
  };
  onSubmit(form, add, said);
  return form;
}

for (const issue of issues) {
  const { id } = issue.dataset;
  const said = element("div", { class: "said wrong", role: "alert" });
  for (const edit of issue.querySelectorAll(".edit")) {
    const buttons = [decisionButton("Accept", edit.dataset.id, true, said), decisionButton("Reject", edit.dataset.id, false, said)];
    edit.after(element("div", "answers", buttons));
  }
  const form = decoyForm(issue, said);
  issue.append(element("div", "", element("div", "answers", decisionButton("Not an issue", id, false, said)), form, said));
  views.push(() => {
    issue.classList.toggle("is-wrong", decisions[id] === false);
    form.hidden = decisions[id] !== false;
  });
}

facts.addEventListener("click", (event) => {
  const { id, dataset } = event.target;
  const said = facts.querySelector(".said");
  if (id === "stop") attempt(said, () => call("POST", `${reviewAt}/stop`));
  if (id === "accept-all") decide(() => Object.fromEntries(openEdits().map((edit) => [edit.dataset.id, true])), said);
  if (["patch", "text"].includes(dataset.format) && !acceptedEdits().length) {
    event.preventDefault();
    said.textContent = "No edit is accepted, so nothing would change. Accept one first.";
  }
});
if (facts.dataset.waiting !== "0") {
  watching.onStatus = async () => {
    if ((await call("GET", reviewAt)).waiting.length !== Number(facts.dataset.waiting)) location.reload();
  };
}
showDecisions();
