// A block of text. A long one shows its start and its marked passages, and the rest on request.

const SHORT = { characters: 1500, lines: 18 };
const START = { characters: 600, lines: 8 };
const AROUND_A_MARK = 160;
const CHUNK = 10000; // The browser lays out only the chunks that are in view.

// A check sees a command without its quotes, and a phrase without its hyphens.
function findWords(text, words) {
  const pieces = words.trim().split("\n")[0].split(/\s+/).filter(Boolean);
  if (!pieces.length) return null;
  const exact = text.indexOf(words);
  if (exact >= 0) return [exact, exact + words.length];
  const escaped = pieces.map((piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const found = new RegExp(escaped.join("[\\s\"'\\\\_-]{1,20}"), "i").exec(text);
  return found && [found.index, found.index + found[0].length];
}

function endOfStart(text, { characters, lines }) {
  return text.slice(0, characters).split("\n").slice(0, lines).join("\n").length;
}

// Not between the two halves of one character.
const whole = (text, at) => (/[\udc00-\udfff]/.test(text[at] ?? "") ? at - 1 : at);

function withMarks(text, start, end, marks) {
  const nodes = [];
  for (const [from, to, kind = ""] of marks) {
    const [first, last] = [Math.max(from, start), Math.min(to, end)];
    if (first >= last) continue;
    nodes.push(text.slice(start, first), element("mark", kind, text.slice(first, last)));
    start = last;
  }
  return [...nodes, text.slice(start, end)];
}

function passage(text, start, end, { marks, isDiff }) {
  [start, end] = [whole(text, start), whole(text, end)];
  if (!isDiff) return element("span", "passage-of-text", withMarks(text, start, end, marks));
  const lines = [];
  for (const line of text.slice(start, end).replace(/\n$/, "").split("\n")) {
    const sign = text[start && text.lastIndexOf("\n", start - 1) + 1];
    const kind = { "+": "added", "-": "removed", "@": "hunk" }[sign] ?? "";
    lines.push(element("span", `line ${kind}`, withMarks(text, start, start + line.length, marks)));
    start += line.length + 1;
  }
  return element("span", "passage-of-text", lines);
}

function excerpts(text, how) {
  const gap = (size) => size > 0 && element("span", "gap", `… ${counted(size, "character")} …`);
  const ranges = [[0, endOfStart(text, START)]];
  for (const [from, to] of how.marks) {
    const start = Math.max(0, from - AROUND_A_MARK);
    const end = Math.min(text.length, to + AROUND_A_MARK);
    if (start <= ranges.at(-1)[1]) ranges.at(-1)[1] = Math.max(end, ranges.at(-1)[1]);
    else ranges.push([start, end]);
  }
  return ranges.map(([start, end], index) => [
    passage(text, start, end, how),
    gap((ranges[index + 1]?.[0] ?? text.length) - end),
  ]);
}

function chunks(text, how) {
  const made = [];
  for (let start = 0, end; start < text.length; start = end) {
    const lineEnd = text.slice(start + CHUNK, start + 2 * CHUNK).indexOf("\n");
    end = Math.min(text.length, lineEnd < 0 ? start + 2 * CHUNK : start + CHUNK + lineEnd + 1);
    made.push(passage(text, start, end, how));
  }
  return made;
}

// `marks` are ranges of the text, as [start, end], and may have a class as a third item.
function textBlock(text, { marks = [], isDiff = false, open = false } = {}) {
  if (!text.trim()) return element("pre", "quiet", "(empty)");
  const how = { marks: marks.toSorted((a, b) => a[0] - b[0]), isDiff };
  if (endOfStart(text, SHORT) >= text.trimEnd().length) {
    return element("pre", "", passage(text, 0, text.length, how));
  }
  const block = element("div", "long");
  const show = (all) => {
    const shown = all
      ? element("pre", { class: "whole", tabindex: 0 }, chunks(text, how))
      : element("pre", "", excerpts(text, how));
    const label = all ? "Show less" : `Show all ${counted(text.length, "character")}`;
    const click = () => {
      show(!all).focus({ preventScroll: true });
      (block.querySelector(".whole mark") ?? block).scrollIntoView({ block: "nearest" });
    };
    block.replaceChildren(shown, element("button", { class: "link", click }, label));
    return block.lastChild;
  };
  show(open);
  return block;
}
