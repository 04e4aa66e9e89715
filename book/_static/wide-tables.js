// Above a table that is wider than the page, name the columns that are out of sight.
addEventListener("DOMContentLoaded", () => {
  const MOST_NAMED = 4;
  for (const table of document.querySelectorAll(".bd-article table")) {
    const frame = table.closest(".pst-scrollable-table-container, .cell_output .output");
    const headings = [...(table.rows[0]?.cells ?? [])];
    if (!frame || !headings.length) continue;
    const cue = Object.assign(document.createElement("p"), { className: "scroll-cue", hidden: true });
    if (table.caption) table.caption.append(cue);
    else frame.before(cue);

    const observer = new ResizeObserver(() => {
      const room = frame.clientWidth;
      const start = frame.getBoundingClientRect().left - frame.scrollLeft;
      const beyond = headings.filter((cell) => cell.getBoundingClientRect().right - start > room + 2);
      const names = beyond.map((cell) => cell.innerText.trim()).filter(Boolean);
      const more = names.splice(MOST_NAMED).length;
      const listed = new Intl.ListFormat("en-GB").format(more ? [...names, `${more} more`] : names);
      cue.textContent = `Scroll sideways for ${listed || "more"} →`;
      cue.hidden = !beyond.length;
      frame.style.setProperty("--room", `${room}px`);
      // A row's label stays in view, unless that would leave no room for the rest.
      const pinned = headings[0].offsetWidth < 0.45 * room && !table.querySelector("[rowspan]");
      frame.classList.toggle("pinned", pinned && !cue.hidden);
    });
    observer.observe(frame);
    observer.observe(table);
  }
});
