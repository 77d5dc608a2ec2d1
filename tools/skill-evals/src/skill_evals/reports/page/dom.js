// Strings among the children become text nodes, so nothing from a run is ever parsed as HTML.
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  const given = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(given)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (value === true) made.setAttribute(name, "");
    else if (value || value === 0) made.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child) made.append(child);
  }
  return made;
}

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const badge = (verdict) => element("span", `badge ${verdict.toLowerCase()}`, verdict);

// What is folded is made only when it is opened.
function folded(title, makeContent, open = false) {
  const made = element("details", { open }, element("summary", "", title));
  const fill = () => made.open && made.children.length === 1 && made.append(makeContent());
  made.addEventListener("toggle", fill);
  made.unfold = () => {
    made.open = true;
    fill();
  };
  fill();
  return made;
}

function reveal(target) {
  target.unfold?.();
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
  target.querySelector("mark")?.scrollIntoView({ block: "nearest" });
}

// A letter is a shortcut only where it cannot be meant as text.
function isShortcut(event) {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  return !(isTyping || event.ctrlKey || event.metaKey || event.altKey);
}
