// Notes on a trial, and the draft of a case from it. The report and the page of notes share these.

const trialOf = ({ run, case: id, arm, repeat }) => ({ run, case: id, arm, repeat });
const saidView = () => element("p", { class: "said wrong", role: "alert" });
const noteAt = (note) => `/api/notes/${encodeURIComponent(note.note)}`;

async function fetchKinds() {
  const kinds = await call("GET", "/api/notes");
  const options = kinds.filter((kind) => kind.name).map((kind) => new Option(kind.name));
  byId("known-kinds")?.remove();
  document.body.append(element("datalist", { id: "known-kinds" }, options));
  return kinds;
}

function draftButton(trial, shownIn, said) {
  const draft = async () => {
    const { files, next } = await call("POST", "/api/drafts", trial);
    button.disabled = true;
    shownIn.replaceChildren(element("pre", "", files.map((file) => `Created ${file}`).join("\n")), next);
    reveal(shownIn);
  };
  const button = element("button", { type: "button", class: "link", click: () => attempt(said, draft) }, "Draft a case from this trial");
  return button;
}

function editView(note, onChange) {
  const text = element("textarea", { rows: 3, dir: "auto", "aria-label": "The note" }, note.text);
  const cancel = () => {
    text.forget();
    // The form is about to go, and the focus with it.
    (byId("case-title") ?? byId(`tick-${note.note}`)).focus({ preventScroll: true });
    onChange();
  };
  const form = element(
    "form",
    "",
    keepTyped(text, "edit", note.note),
    element("div", "answers", element("button", "plain", "Save"), element("button", { type: "button", class: "plain", click: cancel }, "Cancel")),
    saidView(),
  );
  onSubmit(form, async () => {
    try {
      await call("PATCH", noteAt(note), { field: "text", value: text.value, was: note.text });
    } catch (error) {
      if (error.status !== 409) throw error;
      const notes = (await fetchKinds()).flatMap((kind) => kind.notes);
      note.text = notes.find((each) => each.note === note.note)?.text;
      throw new Error(`${error.message} Yours is not saved. Save again to replace it.`);
    }
    cancel();
  });
  return form;
}

// `more` are further things to show under it.
function noteView(note, onChange, ...more) {
  const said = saidView();
  const body = element("div", "", element("p", { class: "said", dir: "auto" }, note.text));
  const edit = () => {
    body.replaceChildren(editView(note, onChange));
    body.querySelector("textarea").focus();
  };
  const remove = ({ target }) => {
    if (target.textContent === "Delete") target.textContent = "Really delete";
    else attempt(said, () => call("DELETE", noteAt(note)).then(onChange));
  };
  const action = (label, click) => element("button", { type: "button", class: "link", click }, label);
  if (sessionStorage.getItem(JSON.stringify(["edit", note.note])) !== null) body.replaceChildren(editView(note, onChange));
  return element("div", "a-note", body, element("div", "note-actions", more, action("Edit", edit), action("Delete", remove)), said);
}

function notesOnATrial(trial, title) {
  const [list, drafted, said] = [element("div", ""), element("div", ""), saidView()];
  const isOfTheTrial = (note) => JSON.stringify(trialOf(note)) === JSON.stringify(trial);
  const refresh = async () => {
    const notes = (await fetchKinds()).flatMap((kind) => kind.notes).filter(isOfTheTrial);
    list.replaceChildren(...notes.map((note) => noteView(note, changed, note.kind && element("span", "tag", note.kind))));
  };
  const changed = () => attempt(said, refresh);
  const text = element("textarea", { id: "note", rows: 2, dir: "auto", placeholder: "The first thing that went wrong", "aria-label": "A new note" });
  const kind = element("input", { id: "note-kind", list: "known-kinds", autocomplete: "off", placeholder: "Its kind, if you know", "aria-label": "Its kind" });
  const form = element(
    "form",
    { keydown: ({ key }) => key === "Escape" && byId("case-title").focus({ preventScroll: true }) },
    keepTyped(text, "note", trial),
    element("div", "answers", keepTyped(kind, "kind", trial), element("button", "plain", "Save ", element("kbd", { "aria-hidden": "true" }, "Ctrl Enter"))),
  );
  const save = async () => {
    await call("POST", "/api/notes", { ...trial, text: text.value, kind: kind.value });
    for (const field of [text, kind]) {
      field.value = "";
      field.forget();
    }
    byId("case-title").focus({ preventScroll: true });
    await refresh();
  };
  onSubmit(form, save, said);
  refresh().catch((error) => (said.textContent = error.message));
  const heading = element("h3", "", "Notes ", title && element("span", "quiet", `on ${title} `), element("kbd", { "aria-hidden": "true" }, "n"));
  return element("section", "trial-notes", heading, list, form, draftButton(trial, drafted, said), drafted, said);
}

document.addEventListener("trialshown", ({ detail: { entry, arm, chosen, beside, page } }) => {
  if (entry.tags.includes("holdout")) return;
  const run = JSON.parse(byId("facts").dataset.runs)[chosen.arm];
  const trial = trialOf({ run, case: entry.id, arm: arm.id, repeat: chosen.repeat });
  page.querySelector(".card").append(notesOnATrial(trial, beside && chosen.title));
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "n" || !isShortcut(event) || !byId("note")?.checkVisibility()) return;
  event.preventDefault();
  byId("note").focus();
});
