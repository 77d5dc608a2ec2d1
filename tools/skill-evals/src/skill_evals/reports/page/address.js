// The address holds the filters and the open case, so that it can be shared, reloaded and gone back to.

const FILTERS = ["text", "skill", "arm", "verdict", "tag"];

function readAddress() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

function addressOf(state) {
  const given = Object.entries(state).filter(([, value]) => value);
  return `#${new URLSearchParams(given).toString().replaceAll("%2F", "/")}`;
}

function filtersIn(state) {
  return Object.fromEntries(FILTERS.map((name) => [name, state[name] ?? ""]));
}

// A trial is the number of its arm and, after a dot, of its repeat.
function caseAddress(state, id, trial, beside) {
  return addressOf({ ...filtersIn(state), case: id, trial, beside });
}
