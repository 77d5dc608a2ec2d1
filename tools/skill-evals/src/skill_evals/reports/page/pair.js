// Two trials of a case side by side. What they share at the start is shown once.

// The start of the first word that differs.
function firstDifference(one, other) {
  let at = 0;
  while (at < one.length && one[at] === other[at]) at += 1;
  return whole(one, at - /[\p{L}\p{N}]{0,20}$/u.exec(one.slice(Math.max(0, at - 20), at))[0].length);
}

// How two steps differ, or null. Clients name their tools as they like, and that is no difference.
function differenceOf(one, other, texts) {
  if (!one || !other) return { what: "one of them ends here" };
  if (one.kind !== other.kind || (one.sameAs ?? one.title) !== (other.sameAs ?? other.title)) {
    return { what: "they do different things" };
  }
  const shownText = (step, part) => {
    const [, textNumber, style] = step.parts[part] ?? [];
    return style === "folded" ? "" : (texts[textNumber] ?? "");
  };
  const shownParts = (step) => [...step.parts.keys()].filter((part) => shownText(step, part));
  const [first, second] = [one, other].map(shownParts);
  for (let index = 0; index < Math.max(first.length, second.length); index += 1) {
    const [a, b] = [shownText(one, first[index]), shownText(other, second[index])];
    if (a !== b) {
      const isResult = (one.parts[first[index]] ?? other.parts[second[index]])[0] === "Result";
      const what = isResult ? "the same call has another result" : "the text differs";
      return { what, parts: [first[index], second[index]], at: firstDifference(a, b) };
    }
  }
  return one.wentWrong === other.wentWrong ? null : { what: "only one of them went wrong" };
}

function sides(pair, makeSide) {
  const side = (shown, index) => element("div", { "data-side": shown.title }, makeSide(shown, index));
  return element("div", "sides", pair.map(side));
}

function systemsView(pair) {
  if (pair[0].system === pair[1].system) return systemView(pair[0]);
  const at = firstDifference(...pair.map((shown) => shown.texts[shown.system] ?? ""));
  return [
    element("p", "quiet", "Their system prompts differ."),
    sides(pair, (shown) => systemView(shown, [[at, at + 40, "difference"]])),
  ];
}

function pairView(pair) {
  const [{ texts }] = pair;
  const lengths = pair.map((shown) => conversationOf(shown).length);
  const stepOf = (side, index) => index < lengths[side] && pair[side].steps[index];
  let shared = 0;
  let difference = null;
  while (shared < Math.max(...lengths)) {
    difference = differenceOf(stepOf(0, shared), stepOf(1, shared), texts);
    if (difference) break;
    shared += 1;
  }
  const differing = (shown, side) => {
    const where = { part: difference.parts?.[side], at: difference.at };
    const view = stepOf(side, shared) && stepView(shared, [shown], where);
    return element("ol", "steps", view || element("li", "quiet", "Nothing more happened."));
  };
  const fork = difference && element(
    "div",
    "fork",
    element("h4", "", `First difference: ${difference.what}`),
    sides(pair, differing),
  );
  const rest = (shown) => [stepsView(shown, conversationOf(shown).slice(shared + 1)), rulingsView(shown)];
  const hasMore = pair.some((shown) => shown.steps.length > shared + 1 || shown.judge.length);
  return element(
    "div",
    "pair",
    element("section", "card", sides(pair, (shown) => [element("h3", "", "Checks ", badge(shown.verdict)), checksView(shown)])),
    element(
      "section",
      "card",
      element("h3", "", "Conversation"),
      fork
        ? element("button", { class: "link", click: () => reveal(fork) }, "Go to the first difference")
        : element("p", "quiet", "The two conversations are the same."),
      systemsView(pair),
      element("ol", "steps", Array.from({ length: shared }, (_, index) => stepView(index, pair))),
      fork,
      (hasMore || !fork) && sides(pair, rest),
    ),
  );
}
