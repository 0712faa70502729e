// A click on a heading sorts its table. Empty cells stay at the end.
document.addEventListener("click", (event) => {
  const heading = event.target.closest("th");
  if (!heading) return;
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const body = heading.closest("table").tBodies[0];
  const compare = (a, b) => {
    if (!a.textContent || !b.textContent) return !a.textContent - !b.textContent;
    if (a.dataset.order && b.dataset.order) return sign * (a.dataset.order - b.dataset.order);
    return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
  };
  body.append(...[...body.rows].sort((a, b) => compare(a.cells[heading.cellIndex], b.cells[heading.cellIndex])));
});

// The filter keeps the rows that hold every word typed.
document.addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/);
  for (const row of event.target.closest("details").querySelectorAll("tbody tr")) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
});
