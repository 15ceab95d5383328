// The page is complete without this. It adds the filter box, and a warning when the job seems to have stopped.
const STALE_DAYS = 3;
const byId = (id) => document.getElementById(id);
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const box = byId("filter");
let rows;

function filter() {
  rows ??= [...document.querySelectorAll(".source")].map((row) => {
    const parts = [...row.querySelectorAll(".label, .problems")].map((part) => part.textContent);
    return [row, fold(parts.join(" "))];
  });
  const words = fold(box.value).split(/\s+/).filter(Boolean);
  // Chromium hides thousands of rows far sooner while their list is not laid out.
  const lists = [...document.querySelectorAll(".sources")];
  for (const list of lists) list.parentElement.hidden = true;
  void document.body.offsetHeight;
  for (const [row, text] of rows) row.hidden = !words.every((word) => text.includes(word));
  for (const list of lists) list.parentElement.hidden = !list.querySelector(".source:not([hidden])");
  const count = rows.filter(([row]) => !row.hidden).length;
  byId("matches").textContent = words.length ? `${count} of ${rows.length}` : "";
}

function reveal(hash) {
  const row = byId(hash.slice(1));
  if (!row?.matches(".source")) return;
  if (row.hidden) {
    box.value = "";
    filter();
  }
  row.querySelector("details")?.setAttribute("open", "");
}

if (box) {
  box.hidden = false;
  box.addEventListener("input", filter);
  byId("activity").addEventListener("click", (event) => reveal(event.target.getAttribute("href") ?? ""));
  reveal(location.hash);
  byId("stale").hidden = Date.now() - Date.parse(byId("written").dateTime) < STALE_DAYS * 864e5;
}
