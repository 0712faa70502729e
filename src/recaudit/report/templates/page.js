// DataTables sorts, searches, selects and exports. A table is set up when it is first opened.
const DataTable = jQuery.fn.dataTable;
const byText = new Intl.Collator("en", { numeric: true }).compare;
// Numbers within text sort as numbers, and an empty cell comes last in either direction.
const order = (sign) => (a, b) => (a === "") - (b === "") || sign * (typeof a == "number" && typeof b == "number" ? a - b : byText(a, b));
DataTable.type("own", { detect: () => false, order: { asc: order(1), desc: order(-1) } });

const plain = (text) => text.replaceAll("−", "-").replace(/\s+/g, " ").trim();
const shown = (cell) => plain([...cell.childNodes].filter((node) => node.nodeName != "SMALL").map((node) => node.textContent).join(""));

// A row needs every word whole, and a number after a word is that word's value: "n 5" finds no n of 50.
function pattern(query, cells) {
  const quoted = (text) => DataTable.util.escapeRegex(text);
  if (cells.has(plain(query).toLowerCase())) return new RegExp(`¦${quoted(plain(query))}¦`, "i");
  const terms = [...plain(query).matchAll(/([^\s=(),]+)(?:[\s=]+(-?\d[\d.]*)(?![^\s=(),]))?/g)].map(([, word, value]) => {
    const rest = value ? `(?: \\([^)]*?)?[\\s=¦]+${quoted(value)}` : "";
    return `(?=.*(?<![\\w.-])${quoted(word)}${rest}${!value && /^[-+]?\d*\.\d*$/.test(word) ? "" : "(?![\\w.-])"})`;
  });
  return new RegExp(`^${terms.join("")}`, "i");
}

// In a download, a number is a number, its interval has two columns, and no text can be taken for a formula.
function asDownload(data, isNumeric) {
  const text = (own) => own.replace(/^[=+\-@\t\r]/, "'$&");
  const columns = data.header.flatMap((name, place) => {
    const cells = data.body.map((row) => row[place]);
    const numeric = isNumeric(place);
    const note = (cell) => (cell.dataset.interval ? "" : plain(cell.querySelector("small")?.textContent ?? ""));
    const remark = (cell) => [numeric ? shown(cell).replace(/^[-+]?[\d.,]+%?/, "") : "", note(cell)].join(" ").trim();
    const found = [[name, (cell) => (numeric ? (cell.dataset.value ?? "") : text(shown(cell)))]];
    if (cells.some((cell) => cell.dataset.interval))
      ["low", "high"].forEach((end, side) => found.push([`${name}: ${end}`, (cell) => cell.dataset.interval?.split(" ")[side] ?? ""]));
    if (cells.some(remark)) found.push([`${name}: note`, (cell) => text(remark(cell))]);
    return found.map(([heading, value]) => [text(heading), ...cells.map(value)]);
  });
  data.headerStructure = [columns.map(([title]) => ({ title, colspan: 1, rowspan: 1 }))];
  data.body = data.body.map((_, row) => columns.map((column) => column[row + 1]));
}

function setUp(part) {
  const element = part.querySelector("table[data-keys]:not(.dataTable)");
  if (!element || part.closest("details:not([open])")) return;
  const [filter, onlyPicked] = part.querySelectorAll("input"), keys = +element.dataset.keys;
  const rows = [...element.tBodies[0].rows].map((row) => [...row.cells]);
  const cells = new Set(rows.flatMap((row) => row.slice(0, keys)).map((cell) => shown(cell).toLowerCase()));
  const numeric = (place) => rows.some((row) => row[place].dataset.value);
  const render = (data, type, _, { row, col }) => {
    const cell = rows[row][col];
    if (type == "sort") return cell.dataset.value ? +cell.dataset.value : numeric(col) ? "" : shown(cell);
    return type == "filter" ? `¦${shown(cell)}¦` : data;
  };
  // A phone has room for one column of names, which then holds them all.
  for (const row of rows) row[0].dataset.more = row.slice(1, keys).map(shown).filter(Boolean).join(", ");
  const table = new DataTable(element, {
    order: [], paging: false, autoWidth: false, select: { style: "multi", keys: true },
    layout: { topStart: null, topEnd: null },
    columnDefs: [{ targets: "_all", type: "own", render }, { targets: [...Array(keys).keys()], className: "key" }],
    buttons: [{ extend: "csv", filename: part.id, exportOptions: { format: { body: (_data, row, col) => rows[row][col] }, customizeData: (data) => asDownload(data, numeric) } }],
  });
  const headings = [...element.tHead.rows[0].cells];
  const pin = () => headings.slice(0, keys).reduce((left, heading, place) => {
    for (const cell of [heading, ...rows.map((row) => row[place])]) cell.style.left = `${left}px`;
    return left + heading.offsetWidth;
  }, 0);
  new ResizeObserver(pin).observe(element);
  part.querySelector("button").addEventListener("click", () => table.button(0).trigger());
  part.addEventListener("input", () => {
    table.search.fixed("picked", (_text, _data, row) => !onlyPicked.checked || table.row(row).selected());
    table.search(pattern(filter.value, cells)).draw();
  });
}

function openTarget() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target?.scrollIntoView();
}

const setUpAll = () => document.querySelectorAll("details.table").forEach(setUp);
document.addEventListener("toggle", setUpAll, true);
addEventListener("hashchange", openTarget);
setUpAll();
openTarget();
// The main tables are printed even if they were folded, and are folded again afterwards.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details.main:not([open])");
  folded.forEach((part) => (part.open = true));
  addEventListener("afterprint", () => folded.forEach((part) => (part.open = false)), { once: true });
});
