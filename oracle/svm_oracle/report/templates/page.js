"use strict";

// Filters: each control in a form narrows the rows of the table that the form names.
for (const form of document.querySelectorAll("form[data-table]")) {
  const rows = [...document.getElementById(form.dataset.table).tBodies[0].rows];
  const matches = (row, { name, value }) =>
    name === "search"
      ? `${row.textContent} ${row.title}`.toLowerCase().includes(value.trim().toLowerCase())
      : value === "" || JSON.parse(row.dataset[name]).includes(value);
  const apply = () => {
    const controls = [...form.querySelectorAll("input, select")];
    for (const row of rows) row.hidden = !controls.every((control) => matches(row, control));
    form.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  };
  form.addEventListener("input", apply);
  form.addEventListener("change", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("pageshow", apply);
  form.hidden = false;
}

for (const link of document.querySelectorAll("a[data-kind]")) {
  link.addEventListener("click", () => {
    const form = document.querySelector("form[data-table=case-table]");
    form.reset();
    form.elements.kinds.value = link.dataset.kind;
    form.dispatchEvent(new Event("input"));
  });
}

// Sorting: by a cell's data-value where it has one, else by its text. An empty value always comes last.
for (const table of document.querySelectorAll("table.sortable")) {
  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    header.append(button);
    button.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const compare = (one, other) => {
        const [a, b] = [one.cells[column], other.cells[column]];
        const [x, y] = [a.dataset.value, b.dataset.value];
        if (x === undefined) return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
        return x === "" || y === "" ? (x === "") - (y === "") : sign * (x - y);
      };
      table.tBodies[0].append(...[...table.tBodies[0].rows].sort(compare));
    });
  });
}

// A link to something folded unfolds it.
const unfold = (hash) => document.getElementById(hash.slice(1))?.closest("details")?.setAttribute("open", "");
document.addEventListener("click", (event) => unfold(event.target.closest("a")?.hash ?? ""));
unfold(location.hash);
