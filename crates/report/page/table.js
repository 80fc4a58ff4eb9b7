// A table that sorts, filters, and shows one page of rows at a time.

const PAGE_ROWS = 100;
const compareText = new Intl.Collator("en", { numeric: true }).compare;

class TableView {
  constructor(table, onSelect) {
    this.table = table;
    this.onSelect = onSelect;
    this.sorted = table.rows;
    this.selected = null;

    this.headings = table.columns.map((column, index) =>
      element("th", { className: column.numeric ? "numeric" : "", scope: "col" },
        element("button", { onclick: () => this.sortBy(index) }, column.name)));
    this.body = element("tbody");
    this.filter = element("input", {
      type: "search", placeholder: "Filter", ariaLabel: "Filter rows", oninput: () => this.applyFilter(),
    });
    this.count = element("span", { className: "note" });
    this.previous = element("button", { onclick: () => this.showPage(this.page - 1) }, "Previous");
    this.next = element("button", { onclick: () => this.showPage(this.page + 1) }, "Next");
    this.scroller = element("div", { className: "rows", tabIndex: 0, onkeydown: (event) => this.step(event) },
      element("table", {}, element("thead", {}, element("tr", {}, ...this.headings)), this.body));
    this.node = element("section", { className: "card" },
      element("div", { className: "toolbar" }, element("h2", {}, table.title), this.filter),
      this.scroller,
      element("div", { className: "toolbar" }, this.count, this.previous, this.next));
    this.applyFilter();
  }

  // Numbers start from the highest and text from A; missing values stay last either way.
  sortBy(column) {
    const { numeric } = this.table.columns[column];
    const current = this.headings[column].ariaSort;
    const descending = current ? current === "ascending" : numeric;
    for (const heading of this.headings) heading.ariaSort = null;
    this.headings[column].ariaSort = descending ? "descending" : "ascending";

    const sign = descending ? -1 : 1;
    const keyOf = numeric ? (text) => parseFloat(text.replace("inf", "Infinity")) : (text) => text;
    const compare = numeric ? (a, b) => (a > b) - (a < b) : compareText;
    const { rows } = this.table;
    this.sorted = rows
      .filter((row) => row.cells[column] !== null)
      .map((row) => ({ row, key: keyOf(row.cells[column]) }))
      .sort((a, b) => sign * compare(a.key, b.key))
      .map(({ row }) => row)
      .concat(rows.filter((row) => row.cells[column] === null));
    this.applyFilter();
  }

  applyFilter() {
    const words = this.filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    this.shown = this.sorted.filter((row) =>
      words.every((word) => row.cells.some((cell) => cell?.toLowerCase().includes(word))));
    this.showPage(0);
  }

  showPage(page) {
    this.page = page;
    const first = page * PAGE_ROWS;
    const rows = this.shown.slice(first, first + PAGE_ROWS);
    this.body.replaceChildren(...rows.map((row) => this.line(row)));
    this.scroller.scrollTop = 0;
    const total = this.shown.length;
    this.count.textContent = total ? `Rows ${first + 1}–${first + rows.length} of ${total}` : "No rows";
    this.previous.disabled = page === 0;
    this.next.disabled = first + PAGE_ROWS >= total;
    this.previous.hidden = this.next.hidden = total <= PAGE_ROWS;
  }

  line(row) {
    const cells = row.cells.map((text, column) => {
      const cell = element("td", { title: text ?? "" }, text ?? "NA");
      cell.classList.toggle("numeric", this.table.columns[column].numeric);
      cell.classList.toggle("missing", text === null);
      return cell;
    });
    const line = element("tr", { onclick: () => this.onSelect(row) }, ...cells);
    line.classList.toggle("selected", row === this.selected);
    line.classList.toggle("unpaired", row.pair === null);
    return line;
  }

  step(event) {
    const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const row = direction && this.shown[this.shown.indexOf(this.selected) + direction];
    if (!row) return;
    event.preventDefault();
    this.onSelect(row);
  }

  // Marks `row`, or none, and scrolls to it within the table without moving the page.
  highlight(row) {
    this.selected = row;
    this.body.querySelector(".selected")?.classList.remove("selected");
    const place = this.shown.indexOf(row);
    if (place < 0) return;
    const page = Math.floor(place / PAGE_ROWS);
    if (page !== this.page) this.showPage(page);
    const line = this.body.children[place % PAGE_ROWS];
    line.classList.add("selected");
    const { scrollTop, clientHeight } = this.scroller;
    const lowest = line.offsetTop + line.offsetHeight - clientHeight;
    this.scroller.scrollTop = clamp(scrollTop, lowest, line.offsetTop - this.headings[0].offsetHeight);
  }
}
