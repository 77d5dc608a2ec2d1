// The table of cases, and its filters.

const PAGE = 100; // Rows shown at first. Laying out thousands at once makes typing lag.
const VERDICTS = ["PASS", "FAIL", "ERROR", "MANUAL", "SKIP", "WAITING"];
const searchable = new WeakMap();

// A case is searched by its own words. The skill's text, which a call may return, is in every case.
function textOf(entry, run) {
  if (!searchable.has(entry)) {
    const trials = entry.results.flatMap((result) => result?.trials ?? []);
    const steps = trials.flatMap((trial) => run.steps[trial.steps]);
    const parts = steps.flatMap((step) => step.parts).filter(([label, , style]) => label !== "Result" && style !== "folded");
    const texts = [
      entry.name,
      entry.about,
      ...entry.results.map((result) => result?.skip),
      ...steps.filter((step) => step.kind === "file").map((step) => step.title),
      ...[...new Set(parts.map((part) => part[1]))].map((at) => run.texts[at]),
      ...trials.flatMap((trial) => trial.checks.flatMap((c) => [c.name, c.expected, c.actual, c.note])),
    ];
    searchable.set(entry, texts.join("\n").toLowerCase());
  }
  return searchable.get(entry);
}

// An arm that is only there for comparison, such as the one with no skill, counts only if it is chosen.
function armsIn(run, chosen) {
  const fits = (arm) => (chosen ? arm.name === chosen : arm.underTest);
  const indexes = [...run.arms.keys()].filter((index) => fits(run.arms[index]));
  return indexes.length || chosen ? indexes : [...run.arms.keys()];
}

function hasVerdict(result, wanted) {
  if (wanted === "flaky") return result.flaky;
  if (wanted === "not passed") return ["FAIL", "ERROR", "MANUAL"].includes(result.verdict);
  return result.verdict === wanted;
}

function matching(run, { text, skill, arm, verdict, tag }) {
  const arms = armsIn(run, arm);
  const needle = text?.toLowerCase();
  const fits = (result) => result && (!verdict || verdict === "flipped" || hasVerdict(result, verdict));
  return run.cases.filter(
    (entry) =>
      (!skill || entry.skill === skill) &&
      (!tag || entry.tags.includes(tag)) &&
      (verdict !== "flipped" || entry.flipped) &&
      (!(arm || verdict) || arms.some((index) => fits(entry.results[index]))) &&
      (!needle || textOf(entry, run).includes(needle)),
  );
}

// For each choice of a filter, how many cases it would leave with the other filters as they are.
function choicesOf(run, filters, name) {
  const others = { arms: run.arms, cases: matching(run, { text: filters.text }) };
  const left = (value) => matching(others, { ...filters, text: "", [name]: value });
  const counts = new Map();
  if (name === "skill" || name === "tag") {
    const valuesOf = (entry) => (name === "skill" ? [entry.skill] : entry.tags);
    for (const value of [...new Set(run.cases.flatMap(valuesOf))].sort()) counts.set(value, 0);
    for (const value of left("").flatMap(valuesOf)) counts.set(value, counts.get(value) + 1);
  } else if (name === "arm") {
    for (const arm of run.arms) counts.set(arm.name, left(arm.name).length);
  } else {
    const occurs = (verdict) => run.arms.some((arm) => matching(run, { verdict, arm: arm.name }).length);
    for (const value of ["not passed", ...VERDICTS, "flipped", "flaky"].filter(occurs)) {
      counts.set(value, left(value).length);
    }
  }
  if (filters[name] && !counts.has(filters[name])) counts.set(filters[name], 0);
  return [["", left("").length], ...counts];
}

function showFilters(run, filters) {
  const controls = byId("filters").elements;
  if (controls.text.value !== filters.text) controls.text.value = filters.text;
  for (const name of FILTERS.slice(1)) {
    const any = name === "arm" && run.arms.some((arm) => !arm.underTest) ? "Under test" : "Any";
    const choices = choicesOf(run, filters, name);
    const option = ([value, total]) => new Option(`${value || any} (${number(total)})`, value);
    controls[name].replaceChildren(...choices.map(option));
    controls[name].value = filters[name];
    controls[name].parentElement.hidden = !filters[name] && choices.length <= (name === "tag" ? 1 : 2);
  }
}

function caseLink(entry, href) {
  const cut = entry.name.lastIndexOf("/") + 1;
  return element(
    "a",
    { class: "case-link", href, tabindex: -1 },
    element("span", "step", entry.name.slice(0, cut)),
    element("span", "name", entry.name.slice(cut)),
  );
}

function rowView(entry, state) {
  const cell = (result, arm) => {
    if (!result) return element("td", "quiet", "not run");
    const link = { class: `badge ${result.verdict.toLowerCase()}`, tabindex: -1 };
    return element("td", "", element("a", { ...link, href: caseAddress(state, entry.id, arm + 1) }, result.label));
  };
  const title = element(
    "th",
    { scope: "row" },
    caseLink(entry, caseAddress(state, entry.id)),
    entry.about && [" ", element("bdi", "quiet", entry.about)],
    entry.tags.map((tag) => [" ", element("span", "tag", tag)]),
  );
  return element("tr", { "data-case": entry.id }, title, entry.results.map(cell));
}

function showGrid(run, state, limit, leaveFilters = false) {
  const [grid, cases] = [byId("grid"), matching(run, state)];
  const head = (text) => element("th", { scope: "col" }, text);
  if (!leaveFilters) showFilters(run, filtersIn(state));
  grid.tHead.replaceChildren(element("tr", "", head("Case"), run.arms.map((arm) => head(arm.name))));
  grid.tBodies[0].replaceChildren(...cases.slice(0, limit).map((entry) => rowView(entry, state)));
  byId("shown").value = `${number(cases.length)} of ${counted(run.cases.length, "case")}.`;
  byId("none").hidden = cases.length > 0 || run.cases.length === 0;
  byId("more").hidden = cases.length <= limit;
  byId("more").textContent = `Show more (${number(cases.length - limit)} left)`;
  makeTabStop(grid.querySelector("a"));
}

// The table is one tab stop, so that Tab does not have to cross every case.
function makeTabStop(link) {
  byId("grid").querySelector('a[tabindex="0"]')?.setAttribute("tabindex", "-1");
  link?.setAttribute("tabindex", "0");
}

function moveInGrid(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const cell = event.target.closest("td, th");
  if (!step || !cell || !isShortcut(event)) return;
  event.preventDefault();
  const row = byId("grid").tBodies[0].rows[cell.parentElement.sectionRowIndex + step[0]];
  const target = row?.cells[cell.cellIndex + step[1]]?.querySelector("a");
  (target ?? (step[0] ? row?.querySelector("a") : null))?.focus();
}
