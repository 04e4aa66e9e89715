// A table that is wider than the paper continues underneath, with its rows' labels repeated.
function splitIfWide(table) {
  const isWide = () => table.offsetWidth > table.parentElement.clientWidth + 1;
  if (!isWide()) return;
  // A DataFrame's unnamed index only counts the rows, so the next column names them.
  const labels = table.rows[0].cells[0].textContent.trim() ? 1 : 2;
  const columns = () => table.rows[0].cells.length;
  if (columns() > labels + 1 && !table.querySelector("[colspan], [rowspan]")) {
    const rest = table.cloneNode(true);
    for (const tag of [rest, ...rest.querySelectorAll("[id]")]) tag.removeAttribute("id");
    rest.deleteCaption();
    while (isWide() && columns() > labels + 1) {
      for (const row of table.rows) row.deleteCell(-1);
    }
    for (const row of rest.rows) {
      for (const cell of [...row.cells].slice(labels, columns())) cell.remove();
    }
    table.after(rest);
    splitIfWide(rest);
  }
  // Chromium would shrink the whole book until its widest line fits.
  table.classList.toggle("squeezed", isWide());
}

addEventListener("load", async () => {
  await MathJax.startup?.promise;
  await document.fonts.ready;
  document.querySelectorAll("table").forEach(splitIfWide);
});
