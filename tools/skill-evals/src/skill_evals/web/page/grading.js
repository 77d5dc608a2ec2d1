// One case of a suite: its prompts, and the grade of a reply that is pasted.

const pastedFor = JSON.parse(byId("pasting").dataset.case);

for (const block of document.querySelectorAll("[data-long]")) block.replaceWith(textBlock(block.textContent));
keepTyped(byId("reply"), "reply", pastedFor);
byId("reply").addEventListener("input", () => byId("grade").replaceChildren());

onSubmit(byId("pasting"), async () => {
  const run = await call("POST", "/graded", { case: pastedFor, reply: byId("reply").value });
  const [result] = run.cases[0].results;
  const shown = shownTrial(result.trials[0], result, run);
  byId("grade").replaceChildren(
    element("h3", "", "Checks ", badge(shown.verdict)),
    checksView(shown),
    stepsView(shown, indexesOf(shown, (kind) => kind === "assistant")),
  );
});
