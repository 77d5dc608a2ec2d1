// Chooses cases, shows what running them would take, and only then offers to start.

const choiceForm = byId("choice");
const caseBoxes = [...document.querySelectorAll("[data-cases]:enabled")];

function currentChoice() {
  const given = new FormData(choiceForm);
  return {
    cases: caseBoxes.filter((box) => box.checked).flatMap((box) => JSON.parse(box.dataset.cases)),
    models: given.getAll("model"),
    repeat: Number(given.get("repeat")) || null,
    without_skill: given.has("without_skill"),
  };
}

async function showEstimate() {
  const choice = currentChoice();
  const estimate = await call("POST", "/api/estimates", choice);
  if (JSON.stringify(choice) !== JSON.stringify(currentChoice())) return;
  const start = async () => {
    const { id } = await call("POST", "/api/runs", { ...choice, estimate: estimate.id });
    location.assign(`/runs/${id}`);
  };
  const click = () => attempt(choiceForm.querySelector(".said"), start);
  byId("estimate").replaceChildren(
    element("pre", { tabindex: -1 }, estimate.lines.join("\n")),
    element("button", { type: "button", class: "plain primary", click }, "Start the run"),
  );
  // Not the button, so that a second Enter cannot start what nobody has read.
  reveal(byId("estimate").firstChild);
}

if (byId("estimate")) {
  onSubmit(choiceForm, showEstimate);
  choiceForm.addEventListener("input", ({ target }) => {
    if (target.id === "all") for (const box of caseBoxes) box.checked = target.checked;
    byId("all").checked = caseBoxes.every((box) => box.checked);
    byId("estimate").replaceChildren();
  });
}
