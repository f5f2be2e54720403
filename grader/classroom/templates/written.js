const rows = document.getElementById("rows");
const separator = document.getElementById("separator");
const forms = [...document.forms];
// What is typed outlasts a reload, for as long as the answer is the same.
const key = (form) =>
  JSON.stringify([location.pathname, form.dataset.student, form.previousElementSibling.textContent]);
const quoted = (cell) => (/[",;\t]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
// A spreadsheet would take a comment such as "- too short" for a formula.
const asText = (comment) => comment.replace(/^(?=[=+\-@])/, "'");
// Where the decimal mark is a comma, a spreadsheet would take 1.5 for a date.
const local = new Intl.NumberFormat(undefined, { useGrouping: false, numberingSystem: "latn" });
const asNumber = (input) => (separator.value === "," ? input.value : local.format(input.value));

function listMarks() {
  rows.value = forms
    .filter((form) => form.points.value)
    .map((form) => [form.dataset.student, rows.dataset.item, asNumber(form.points), asText(form.comment.value)])
    .map((cells) => cells.map(quoted).join(separator.value) + "\n")
    .join("");
}

if (rows) {
  separator.addEventListener("change", listMarks);
  rows.addEventListener("focus", () => rows.select());
  for (const form of forms) {
    form.addEventListener("input", () => {
      listMarks();
      localStorage.setItem(key(form), JSON.stringify([form.points.value, form.comment.value]));
    });
  }
  for (const form of forms) {
    [form.points.value, form.comment.value] = JSON.parse(localStorage.getItem(key(form))) ?? ["", ""];
  }
  listMarks();
}
