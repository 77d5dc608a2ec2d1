// Shows what the address asks for: the overview with its filters, or one case.

// The steps and texts are most of a page, and the overview needs none of them.
function runIn(page) {
  const read = (name) => [...page.querySelectorAll(`#data > .${name}`)].flatMap((part) => JSON.parse(part.value));
  let steps, texts;
  return {
    arms: read("arms"),
    cases: read("cases"),
    get steps() {
      return (steps ??= read("steps"));
    },
    get texts() {
      return (texts ??= read("texts"));
    },
  };
}

const report = {
  run: runIn(document),
  state: {},
  limit: PAGE,
  scrolled: 0, // Where the overview was when a case was opened, and whether its summary opened it.
  leftBySummary: false,
};
const pageTitle = document.title;

function showAddress() {
  const [before, state] = [report.state, readAddress()];
  const filtersChanged = FILTERS.some((name) => (before[name] ?? "") !== (state[name] ?? ""));
  if (filtersChanged) report.limit = PAGE;
  if (state.case && !before.case) report.scrolled = scrollY;
  report.state = state;
  byId("overview").hidden = Boolean(state.case);
  byId("case").hidden = !state.case;
  document.title = state.case ? `${state.case} · ${pageTitle}` : pageTitle;
  if (state.case) openCase(state, before);
  else openOverview(state, before, filtersChanged);
}

function openCase(state, before) {
  const focused = document.activeElement.id;
  showCase(report.run, state);
  if (state.case !== before.case) scrollTo(0, 0);
  ((focused && byId("case").querySelector(`#${focused}`)) || byId("case-title")).focus({ preventScroll: true });
}

function openOverview(state, before, filtersChanged) {
  const left = matching(report.run, state).findIndex((entry) => entry.id === before.case);
  report.limit = Math.max(report.limit, left + 1);
  showGrid(report.run, state, report.limit);
  if (before.case) {
    scrollTo(0, report.scrolled);
    byId("grid").tBodies[0].rows[left]?.querySelector("a").focus({ preventScroll: report.leftBySummary });
  } else if (filtersChanged && !byId("filters").contains(document.activeElement)) {
    reveal(byId("cases"));
  }
}

byId("overview").addEventListener("click", ({ target }) => {
  report.leftBySummary = byId("summary").contains(target);
});

// Typing makes one entry in the history, and not one for each letter.
byId("filters").addEventListener("input", ({ target }) => {
  const address = addressOf(Object.fromEntries(new FormData(byId("filters"))));
  if (target.name === "text" && report.state.text) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  showAddress();
});
byId("filters").addEventListener("submit", (event) => {
  event.preventDefault();
  byId("grid").querySelector("a")?.focus();
});
byId("more").addEventListener("click", () => {
  const last = report.limit - 1;
  report.limit *= 3;
  showGrid(report.run, report.state, report.limit);
  byId("grid").tBodies[0].rows[last].querySelector("a").focus();
});
byId("skip").addEventListener("click", () => reveal(byId("cases")));
byId("grid").addEventListener("keydown", moveInGrid);
byId("grid").addEventListener("focusin", ({ target }) => makeTabStop(target));
document.addEventListener("keydown", (event) => {
  const link = { j: "to-next", k: "to-previous", Escape: "to-cases" }[event.key];
  if (link && report.state.case && isShortcut(event)) byId(link)?.click();
});
addEventListener("hashchange", showAddress);
history.scrollRestoration = "manual";
showAddress();
// A first search reads every text. This has it done before the first letter is typed.
byId("filters").elements.text.addEventListener("focus", () => setTimeout(() => matching(report.run, { text: " " })));
