"use strict";

const PAGE = 300; // Rows shown at first. Laying out thousands at once makes typing lag.
const data = JSON.parse(document.getElementById("data").textContent);
const grid = document.getElementById("grid");
const rows = [...grid.tBodies[0].rows];
const filters = document.getElementById("filters");
const more = document.getElementById("more");
const dialog = document.getElementById("evidence");
const searchable = [];
let limit = PAGE;

// Strings among the children become text nodes, so nothing from a run is ever parsed as HTML.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

const badge = (verdict) => element("span", `badge ${verdict.toLowerCase()}`, verdict);

function textOf(index) {
  const parts = (result) => [
    data.texts[result.user],
    result.skip,
    ...result.trials.flatMap((trial) => [trial.reply, ...trial.checks.flat()]),
  ];
  const results = data.results[index].filter(Boolean);
  return (searchable[index] ??= [data.ids[index], ...results.flatMap(parts)].join("\n").toLowerCase());
}

function hasVerdict(index, wanted) {
  if (wanted === "flipped") return "flipped" in rows[index].dataset;
  const isFlaky = (result) =>
    ["PASS", "FAIL"].every((verdict) => result.trials.some((trial) => trial.verdict === verdict));
  const fits = wanted === "flaky" ? isFlaky : (result) => result.verdict === wanted;
  return data.results[index].some((result) => result && fits(result));
}

function applyFilters() {
  const { text, verdict, tag } = Object.fromEntries(new FormData(filters));
  let matching = 0;
  rows.forEach((row, index) => {
    const matches =
      (!verdict || hasVerdict(index, verdict)) &&
      (!tag || row.dataset.tags.split(" ").includes(tag)) &&
      (!text || textOf(index).includes(text.toLowerCase()));
    matching += matches;
    row.hidden = !matches || matching > limit;
  });
  more.hidden = matching <= limit;
  more.textContent = `Show more (${(matching - limit).toLocaleString("en")} left)`;
  const counts = [matching, rows.length].map((number) => number.toLocaleString("en"));
  document.getElementById("shown").value = `${counts[0]} of ${counts[1]}`;
  makeTabStop(grid.querySelector("tr:not([hidden]) button"));
}

// The grid is one tab stop, so that Tab does not have to cross every case.
function makeTabStop(button) {
  grid.querySelector('button[tabindex="0"]')?.setAttribute("tabindex", "-1");
  button?.setAttribute("tabindex", "0");
}

function move(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const cell = event.target.closest("td");
  if (!step || !cell) return;
  event.preventDefault();
  const shown = rows.filter((row) => !row.hidden);
  const row = shown[shown.indexOf(cell.parentElement) + step[0]];
  const target = row?.cells[cell.cellIndex + step[1]]?.querySelector("button");
  (target ?? (step[0] ? row?.querySelector("button") : null))?.focus();
}

function checksTable(checks) {
  const marks = { held: "right", failed: "wrong" };
  const cell = (label, ...children) => {
    const made = element("td", "", ...children);
    made.dataset.label = label;
    return made;
  };
  const line = ([status, name, expected, actual, note]) =>
    element(
      "tr",
      "",
      element("th", "", element("code", "", name), element("small", marks[status] ?? "", status)),
      cell("Expected", element("code", "", expected)),
      cell("Actual", element("code", "", actual), note && element("small", "note", note)),
    );
  const heads = ["Check", "Expected", "Actual"].map((text) => element("th", "", text));
  const head = element("thead", "", element("tr", "", ...heads));
  return element("table", "stacks checks", head, element("tbody", "", ...checks.map(line)));
}

function folded(title, text, open = false) {
  const made = element("details", "", element("summary", "", title), element("pre", "", text || "(empty)"));
  made.open = open;
  return made;
}

function trialView(trial, index, trials) {
  return element(
    "div",
    "trial",
    trials.length > 1 && element("h4", "", `Repeat ${index + 1} `, badge(trial.verdict)),
    checksTable(trial.checks),
    trial.reply !== null && folded("Raw reply", trial.reply, true),
    ...trial.work.map(([title, text]) => folded(title, text)),
    ...trial.judge.map((text) => folded("Judge's reply", text)),
    element("small", "", trial.facts),
  );
}

function armView(result, arm) {
  return element(
    "section",
    "arm",
    element("h3", "", `${data.arms[arm]} `, badge(result.verdict)),
    result.skip && element("p", "", result.skip),
    ...result.trials.map(trialView),
    folded("User prompt", data.texts[result.user], true),
    folded("System prompt", data.texts[result.system]),
  );
}

function showEvidence({ row, arm }) {
  const views = data.results[row].map((result, index) => result && armView(result, index));
  document.getElementById("evidence-title").textContent = data.ids[row];
  document.getElementById("evidence-body").replaceChildren(...views.filter(Boolean));
  dialog.showModal();
  dialog.scrollTop = 0;
  const chosen = views[arm];
  if (chosen && chosen.offsetTop > views.find(Boolean).offsetTop) chosen.scrollIntoView();
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button[data-row]");
  if (button) showEvidence(button.dataset);
  if (target === dialog) dialog.close();
});
grid.addEventListener("keydown", move);
grid.addEventListener("focusin", ({ target }) => makeTabStop(target));
filters.addEventListener("submit", (event) => event.preventDefault());
filters.addEventListener("input", () => {
  limit = PAGE;
  applyFilters();
});
more.addEventListener("click", () => {
  const last = rows.findLast((row) => !row.hidden);
  limit *= 3;
  applyFilters();
  last.querySelector("button").focus();
});
applyFilters();
