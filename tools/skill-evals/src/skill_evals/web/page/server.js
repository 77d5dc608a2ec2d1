// Talks to the server, says when it is gone, and keeps what was typed until it is saved.

const GONE = "The server is gone. What you typed is kept. Start it again with the same `skill-eval serve` command.";
const RESTARTED = "The server was started again. Open the address that it printed in a new tab, and this one will go on.";
const watching = { run: "", onStatus: async () => {} };

function showServer(trouble) {
  byId("server").hidden = !trouble;
  if (byId("server").textContent !== trouble) byId("server").textContent = trouble;
}

async function request(address, options) {
  const response = await fetch(address, options).catch(() => null);
  const trouble = response ? (response.status === 401 ? RESTARTED : "") : GONE;
  showServer(trouble);
  if (trouble) throw new Error("That was not done, as the server did not take it. Try again when it is back.");
  return response;
}

async function call(method, address, body) {
  const options = body instanceof File ? { method, body } : { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await request(address, options);
  const answer = await response.json().catch(() => null);
  if (response.ok) return answer;
  const error = new Error(answer?.detail ?? `The server failed, with status ${response.status}.`);
  throw Object.assign(error, { status: response.status });
}

// The server escapes what it puts in a page, and a script in a page that is parsed here never runs.
async function fetchPage(address) {
  return new DOMParser().parseFromString(await (await request(address)).text(), "text/html");
}

async function loadFragment(holder) {
  const fragment = (await fetchPage(holder.dataset.fragment)).getElementById("fragment");
  holder.replaceChildren(...(fragment?.childNodes ?? ["This could not be loaded."]));
}

// Runs an action at most once at a time, and shows why it failed.
async function attempt(shownIn, action) {
  if (shownIn.dataset.busy) return;
  shownIn.dataset.busy = "yes";
  shownIn.textContent = "";
  try {
    await action();
  } catch (error) {
    shownIn.textContent = error.message;
  } finally {
    delete shownIn.dataset.busy;
  }
}

function onSubmit(form, action, shownIn = form.querySelector(".said")) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(shownIn, action);
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
}

// Each tab keeps its own text, through a reload and a restart of the server.
function keepTyped(field, ...key) {
  const name = JSON.stringify(key);
  field.value = sessionStorage.getItem(name) ?? field.value;
  field.addEventListener("input", () => {
    try {
      sessionStorage.setItem(name, field.value);
    } catch {
      // It is too long to store, and stays in the field.
    }
  });
  field.forget = () => sessionStorage.removeItem(name);
  return field;
}

// Keeps the focus on the element with the same id, or the same link.
function keepingFocus(change) {
  const { id, href } = document.activeElement;
  const cell = document.activeElement.closest("td, th")?.cellIndex;
  change();
  if (document.activeElement !== document.body) return;
  const links = [...document.links].filter((link) => link.href === href && link.closest("td, th")?.cellIndex === cell);
  (id ? byId(id) : links[0])?.focus({ preventScroll: true });
}

async function watch() {
  const started = Date.now();
  if (!document.hidden) {
    try {
      const status = await call("GET", `/api/status?${new URLSearchParams({ run: watching.run })}`);
      const address = status.running ? `/runs/${status.running}` : status.reviewing && `/reviews/${status.reviewing}`;
      byId("running").hidden = !address || status.running === watching.run || address === location.pathname;
      byId("running").href = address;
      await watching.onStatus(status);
    } catch {
      // If the server is gone, the page says so already. It is asked again in a moment.
    }
  }
  // A large run takes a while to read, and must not keep the server from running it.
  setTimeout(watch, Math.max(1000, 3 * (Date.now() - started)));
}

// With the server gone, a link would lead to the browser's error page, and away from what was typed.
document.addEventListener("click", (event) => {
  const address = event.target.closest("a")?.getAttribute("href");
  if (address?.startsWith("/") && !byId("server").hidden) event.preventDefault();
});
if (new URLSearchParams(location.search).has("token")) history.replaceState(null, "", "/");
for (const holder of document.querySelectorAll("[data-fragment]")) loadFragment(holder).catch(() => {});
setTimeout(watch, 300);
