// A run in progress fills in as its log grows, and can be stopped.

const verdictsOf = (run, id) =>
  JSON.stringify(run.cases.find((entry) => entry.id === id)?.results.map((result) => result.trials.map((trial) => trial.verdict)));

[watching.run] = JSON.parse(byId("facts").dataset.runs);
watching.onStatus = async ({ stamp }) => {
  if (stamp === byId("facts").dataset.stamp) return;
  const page = await fetchPage(`/runs/${encodeURIComponent(watching.run)}`);
  if (!page.getElementById("data")) return;
  const [before, state] = [report.run, report.state];
  report.run = runIn(page);
  keepingFocus(() => {
    byId("summary").replaceWith(page.getElementById("summary"));
    // A list that is open would close if its choices were replaced.
    if (!state.case) showGrid(report.run, state, report.limit, document.activeElement.matches("select"));
    else if (verdictsOf(before, state.case) !== verdictsOf(report.run, state.case)) showCase(report.run, state);
  });
};

document.addEventListener("click", ({ target }) => {
  if (target.id !== "stop") return;
  attempt(byId("facts").querySelector(".said"), () => call("POST", `/api/runs/${encodeURIComponent(watching.run)}/stop`));
});
