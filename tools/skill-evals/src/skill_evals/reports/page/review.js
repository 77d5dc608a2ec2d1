// Filters the issues of a review, and shows which passage the chosen one is about.

const issues = [...document.querySelectorAll("aside")];
const numberOf = (issue) => issue.id.replace("issue-", "");

function showIssues() {
  const wanted = byId("filters") ? [...new FormData(byId("filters"))] : [];
  for (const issue of issues) {
    issue.hidden = wanted.some(([name, value]) => value && issue.dataset[name] !== value);
    byId(`passage-${numberOf(issue)}`)?.toggleAttribute("hidden", issue.hidden);
  }
  const shown = new Set(issues.filter((issue) => !issue.hidden).map(numberOf));
  const chosen = location.hash.split("-")[1];
  for (const mark of document.querySelectorAll("mark")) {
    const numbers = mark.dataset.issues.split(" ").filter((each) => shown.has(each));
    mark.className = numbers.includes(chosen) ? "chosen" : (["unmarked", ""][numbers.length] ?? "several");
  }
  for (const issue of issues) issue.classList.toggle("chosen", numberOf(issue) === chosen);
}

for (const control of byId("filters")?.elements ?? []) {
  const values = issues.map((issue) => issue.dataset[control.name]).filter(Boolean);
  const option = (value) => new Option(`${value} (${values.filter((each) => each === value).length})`, value);
  control.append(new Option(`Any (${issues.length})`, ""), ...[...new Set(values)].sort().map(option));
}
document.addEventListener("input", showIssues);
document.addEventListener("click", ({ target }) => {
  const numbers = target.closest("mark:not(.unmarked)")?.dataset.issues.split(" ");
  const first = numbers?.find((each) => !byId(`issue-${each}`).hidden);
  if (first && getSelection().isCollapsed) location.assign(`#issue-${first}`);
});
addEventListener("hashchange", showIssues);
showIssues();
