// The page of one case: the way to the next, the choice of trials, and one trial or two.

function trialsOf(entry, run) {
  return entry.results.flatMap((result, arm) =>
    (result?.trials ?? []).map((trial) => {
      const repeat = `${trial.isRerun ? "rerun" : "repeat"} ${trial.repeat}`;
      const title = result.trials.length > 1 ? `${run.arms[arm].name}, ${repeat}` : run.arms[arm].name;
      return { ...shownTrial(trial, result, run), arm, title, address: `${arm + 1}.${trial.repeat}` };
    }),
  );
}

// Where only an arm is named, or nothing, this is the trial that most shows why it ended as it did.
function trialAt(trials, address, arms) {
  const ofArms = (wanted) => trials.filter((trial) => wanted.includes(trial.arm));
  const choices = address ? ofArms([parseInt(address, 10) - 1]) : ofArms(arms);
  return (
    choices.find((trial) => trial.address === address) ??
    choices.find((trial) => trial.verdict === "FAIL" && trial.result.verdict !== "PASS") ??
    choices.find((trial) => trial.verdict !== "PASS" && trial.verdict === trial.result.verdict) ??
    choices.find((trial) => trial.verdict === trial.result.verdict) ??
    choices[0]
  );
}

function navigationView(run, state) {
  const cases = matching(run, state);
  const at = cases.findIndex((entry) => entry.id === state.case);
  const link = (id, label, key, href) =>
    href
      ? element("a", { id, href, class: "plain", "aria-keyshortcuts": key }, label, " ", element("kbd", { "aria-hidden": "true" }, key === "Escape" ? "Esc" : key))
      : element("span", "plain quiet", label);
  const addressAt = (index) => cases[index] && caseAddress(state, cases[index].id);
  return element(
    "nav",
    { class: "case-bar", "aria-label": "Cases" },
    link("to-cases", "← Cases", "Escape", addressOf(filtersIn(state))),
    element("span", "quiet position", at >= 0 && `${number(at + 1)} of ${number(cases.length)}`),
    link("to-previous", "Previous", "k", addressAt(at - 1)),
    link("to-next", "Next", "j", addressAt(at + 1)),
  );
}

function pickerView(trials, chosen, beside, state) {
  const go = (trial, other) => caseAddress(state, state.case, trial.address, other?.address);
  const select = (id, label, current, choices, change) => {
    const option = (trial) => new Option(trial ? `${trial.title}: ${trial.verdict}` : "Nothing", trial?.address ?? "");
    const picked = ({ target }) => location.assign(change(trials.find((trial) => trial.address === target.value)));
    const control = element("select", { id, change: picked }, choices.map(option));
    control.value = current?.address ?? "";
    return element("label", "wide", label, control);
  };
  const others = trials.filter((trial) => trial !== chosen);
  const unlike = others.filter((trial) => trial.verdict !== chosen.verdict && trial.verdict !== "WAITING");
  const suggested = !beside && (unlike.find((trial) => trial.arm === chosen.arm) ?? unlike[0]);
  return element(
    "div",
    "controls",
    select("trial", "Trial", chosen, trials, (trial) => go(trial, trial === beside ? chosen : beside)),
    select("beside", "Beside", beside, [null, ...others], (trial) => go(chosen, trial)),
    suggested && element("a", { class: "plain", href: go(chosen, suggested) }, `Compare with a ${suggested.verdict}`),
  );
}

function showCase(run, state) {
  const entry = run.cases.find((each) => each.id === state.case);
  const title = element("h1", { id: "case-title", tabindex: -1 }, entry?.name ?? "No such case");
  const page = element("div", "", navigationView(run, state), title);
  byId("case").replaceChildren(page);
  if (!entry) {
    page.append(element("p", "", "This run has no case ", element("code", "", state.case), ". Go back to the cases."));
    return;
  }
  const trials = trialsOf(entry, run);
  // A note knows its arm by name, and not by its number in this page.
  const named = state.of && `${run.arms.findIndex((arm) => arm.id === state.of) + 1}.${state.repeat}`;
  const chosen = trialAt(trials, named || state.trial, armsIn(run, state.arm)) ?? trials[0];
  const beside = state.beside && trialAt(trials.filter((trial) => trial !== chosen), state.beside);
  const tags = entry.tags.map((tag) => [" ", element("span", "tag", tag)]);
  const model = trials.length === 1 && ` · ${chosen.title}`;
  page.append(element("p", "quiet", entry.about && [element("bdi", "", entry.about), " · "], entry.file, model, tags));
  if (!chosen) {
    page.append(element("p", "card", badge("SKIP"), " ", element("bdi", "", entry.results.find(Boolean).skip)));
    return;
  }
  if (trials.length > 1) page.append(pickerView(trials, chosen, beside, state));
  page.append(beside ? pairView([chosen, beside]) : trialView(chosen));
  // The workbench adds its notes here. Of two trials, they are on the one that needs explaining.
  const rank = (trial) => 2 * run.arms[trial.arm].underTest + (trial.verdict !== "PASS");
  const noted = beside && rank(beside) > rank(chosen) ? beside : chosen;
  const detail = { entry, arm: run.arms[noted.arm], chosen: noted, beside, page };
  document.dispatchEvent(new CustomEvent("trialshown", { detail }));
}
