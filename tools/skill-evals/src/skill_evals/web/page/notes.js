// All notes, in groups by kind of failure, with a way to sort them.

const tickedNotes = new Map();

function listedNote(note) {
  const [drafted, said] = [element("div", ""), saidView()];
  const tick = ({ target }) => (target.checked ? tickedNotes.set(note.note, note) : tickedNotes.delete(note.note));
  const box = element("input", { type: "checkbox", id: `tick-${note.note}`, change: tick, checked: tickedNotes.has(note.note), "aria-label": `Tick: ${note.text.slice(0, 80)}` });
  if (box.checked) tickedNotes.set(note.note, note);
  const place = new URLSearchParams({ case: note.case, of: note.arm, repeat: note.repeat });
  const link = element("a", { href: `/runs/${encodeURIComponent(note.run)}#${place}` }, note.case);
  const source = element("span", "", link, element("span", "quiet", ` on ${note.arm}`));
  const view = noteView(note, refreshNotes, source, draftButton(trialOf(note), drafted, said));
  view.append(drafted, said);
  return element("li", "", box, view);
}

function groupView(kind, index) {
  const tickAll = () => group.querySelectorAll("li > input:not(:checked)").forEach((box) => box.click());
  const group = element(
    "section",
    { class: "card", id: `group-${index}` },
    element("h3", "", element("bdi", "", kind.name || "Not sorted yet"), " ", element("span", "quiet", counted(kind.notes.length, "note"))),
    element("button", { class: "link", click: tickAll }, "Tick all"),
    element("ul", "listed-notes", kind.notes.map(listedNote)),
  );
  return group;
}

function kindRow(kind, index, kinds) {
  const most = Math.max(...kinds.map((each) => each.trials));
  const bar = element("span", { class: "share wide", "aria-hidden": "true" }, element("i", { style: `width:${(100 * kind.trials) / most}%` }));
  const name = element("button", { class: "link", click: () => reveal(byId(`group-${index}`)) }, element("bdi", "", kind.name || "Not sorted yet"));
  return element("tr", "", element("th", { scope: "row" }, name), element("td", "", bar, " ", number(kind.trials)));
}

async function showNotes() {
  const kinds = await fetchKinds();
  byId("no-notes").hidden = kinds.length > 0;
  byId("some-notes").hidden = kinds.length === 0;
  byId("kinds").tBodies[0].replaceChildren(...kinds.map(kindRow));
  keepingFocus(() => byId("groups").replaceChildren(...kinds.map(groupView)));
}

const refreshNotes = () => attempt(byId("sorted"), showNotes);

async function sortNotes() {
  if (!tickedNotes.size) throw new Error("Tick the notes that are of this kind first.");
  try {
    for (const note of [...tickedNotes.values()]) {
      await call("PATCH", noteAt(note), { field: "kind", value: byId("kind").value, was: note.kind }).catch((error) => {
        if (error.status !== 404) throw error;
      });
      tickedNotes.delete(note.note);
    }
    byId("kind").value = "";
    byId("kind").forget();
  } finally {
    await showNotes();
  }
}

keepTyped(byId("kind"), "kind");
onSubmit(byId("sorting"), sortNotes, byId("sorted"));
refreshNotes();
