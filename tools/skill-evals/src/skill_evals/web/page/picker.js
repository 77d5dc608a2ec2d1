// Chooses a document and its checks, and starts the review.

const picker = byId("picker");
const checkBoxes = [...picker.querySelectorAll("[data-check]")];
const checkOf = (box) => JSON.parse(box.dataset.check);
const chosenChecks = () => checkBoxes.filter((box) => box.checked && box.checkVisibility()).map(checkOf);

function showNeeds() {
  if (!byId("calls")) return;
  const checks = chosenChecks();
  byId("sources").hidden = !checks.some((check) => check.needs_sources);
  byId("consent").hidden = !checks.some((check) => check.needs.includes("web_search"));
  byId("calls").textContent = `${counted(checks.length, "call")}, each with the whole document`;
}

function choosePreset(preset) {
  for (const box of checkBoxes) box.checked = !checkOf(box).on_request && checkOf(box).presets.includes(preset);
  if (checkBoxes.some((box) => box.checked && checkOf(box).experimental)) byId("experimental").checked = true;
  showNeeds();
}

const upload = async (file) => (await call("POST", `/api/documents?${new URLSearchParams({ name: file.name })}`, file)).id;

async function startReview() {
  const { document: file, sources, model, search } = picker.elements;
  const checks = chosenChecks().map((check) => check.type);
  if (!file.files.length) throw new Error("Choose a document first.");
  if (!checks.length) throw new Error("Tick at least one check.");
  const review = { checks, model: model.value, allow_web_search: search.checked && !byId("consent").hidden, sources: [] };
  picker.querySelector(".primary").textContent = "Reading the document…";
  try {
    review.document = await upload(file.files[0]);
    for (const source of byId("sources").hidden ? [] : sources.files) review.sources.push(await upload(source));
    location.assign(`/reviews/${(await call("POST", "/api/reviews", review)).id}`);
  } finally {
    picker.querySelector(".primary").textContent = "Review";
  }
}

picker.addEventListener("input", showNeeds);
picker.addEventListener("click", ({ target }) => target.dataset.preset && choosePreset(target.dataset.preset));
if (byId("calls")) onSubmit(picker, startReview);
showNeeds();
