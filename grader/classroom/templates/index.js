const table = document.getElementById("roll");
const body = table.tBodies[0];
const rows = [...body.rows];
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
// The score is left out, so that a search for an id finds no marks.
const searched = rows.map((row) => plain([0, 1, 3].map((i) => row.cells[i].textContent).join(" ")));

document.getElementById("search").addEventListener("input", (event) => {
  const words = plain(event.target.value).split(/[\s,]+/).filter(Boolean);
  rows.forEach((row, i) => (row.hidden = !words.every((word) => searched[i].includes(word))));
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("shown").textContent = words.length ? `${shown} of ${rows.length}` : "";
});

const byText = new Intl.Collator(undefined, { numeric: true }).compare;
const byScore = (a, b) => (a || -1) - (b || -1);
const headers = [...table.tHead.rows[0].cells];
headers.forEach((header, column) =>
  header.addEventListener("click", () => {
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const compare = header.className === "number" ? byScore : byText;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const keyed = rows.map((row) => [row.cells[column].textContent, row]);
    keyed.sort(([a], [b]) => sign * compare(a, b));
    body.replaceChildren();
    body.append(...keyed.map(([, row]) => row));
  }),
);

// Paper cannot be clicked open.
const folded = document.querySelectorAll("#look ~ .concern:not([open])");
addEventListener("beforeprint", () => folded.forEach((details) => (details.open = true)));
