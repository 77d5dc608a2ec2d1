// The list of runs: it follows the logs as they are written, and lets two rows be compared.

const tickedRows = () => [...document.querySelectorAll("#listing input:checked")];

function showTicked() {
  const hints = ["Tick two rows to compare them.", "Tick one more.", "The older run comes first."];
  if (byId("ticked")) byId("ticked").textContent = hints[tickedRows().length] ?? "Tick only two.";
}

document.addEventListener("change", showTicked);
document.addEventListener("submit", (event) => {
  event.preventDefault();
  const rows = tickedRows();
  if (rows.length !== 2 || !byId("server").hidden) return;
  if (rows[0].closest("tbody") !== rows[1].closest("tbody")) rows.reverse();
  location.assign(`/compare?${new URLSearchParams(rows.map((row) => ["arm", row.value]))}`);
});

watching.onStatus = async ({ stamp }) => {
  if (stamp === byId("listing").dataset.stamp) return;
  const listing = (await fetchPage(location.href)).getElementById("listing");
  const ticked = tickedRows().map((row) => row.value);
  for (const row of listing.querySelectorAll("input")) row.checked = ticked.includes(row.value);
  keepingFocus(() => byId("listing").replaceWith(listing));
  showTicked();
  if (!listing.querySelector(".badge.differs")) await loadFragment(byId("trends"));
};
showTicked();
