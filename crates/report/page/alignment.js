// The alignment in blocks that fit the page, each column underlined in its residues' colour.

function characterWidth(node) {
  const probe = node.appendChild(element("span", {}, "0".repeat(100)));
  const { width } = probe.getBoundingClientRect();
  probe.remove();
  return width / 100;
}

// `onPoint` is told a residue of the column that the pointer is on, or null.
function drawAlignment(node, pair, colouring, onPoint) {
  const numberWidth = pair.residues.reduce((most, { number }) => Math.max(most, number.length), 0);
  const room = node.clientWidth / characterWidth(node) - "Target".length - 2 * numberWidth - 3;
  const blockColumns = Math.max(10, Math.floor(room / 10) * 10 || 0);

  const drawColumn = (column) => {
    const residue = column.query ?? column.target;
    const text = [column.query?.letter ?? "-", column.symbol, column.target?.letter ?? "-"].join("\n");
    const cell = element("span", {
      className: "column", onmouseenter: () => onPoint(residue), onmouseleave: () => onPoint(null),
    }, text);
    if (colouring.shared) cell.style.borderColor = colouring.colourOf(residue);
    return cell;
  };

  const blocks = [];
  for (let start = 0; start < pair.columns.length; start += blockColumns) {
    const columns = pair.columns.slice(start, start + blockColumns);
    const first = (role) => (columns.find((column) => column[role])?.[role].number ?? "").padStart(numberWidth);
    const last = (role) => columns.findLast((column) => column[role])?.[role].number ?? "";
    blocks.push(element("div", { className: "block" },
      element("span", { className: "margin" }, `Query  ${first("query")} \n\nTarget ${first("target")} `),
      ...columns.map(drawColumn),
      element("span", { className: "margin" }, ` ${last("query")}\n\n ${last("target")}`)));
  }
  node.replaceChildren(...(blocks.length ? blocks : ["No residues are aligned."]));
}
