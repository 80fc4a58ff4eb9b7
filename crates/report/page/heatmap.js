// A heatmap's picture, with a layer over each panel that knows which cell the pointer is on.

const HEATMAP_HINT = "Click a cell to select its pair.";

function place(node, area) {
  const [left, top, width, height] = area.map((fraction) => `${100 * fraction}%`);
  Object.assign(node.style, { left, top, width, height });
}

class HeatmapView {
  constructor(heatmap, onSelect) {
    this.heatmap = heatmap;
    this.cursors = heatmap.panels.map(() => element("div", { className: "cursor", hidden: true }));
    const caption = element("p", { className: "note" }, HEATMAP_HINT);
    const layers = heatmap.panels.map((panel, index) => {
      const layer = element("div", {
        className: "panel",
        onmousemove: (event) => caption.replaceChildren(this.describe(this.cellAt(event))),
        onmouseleave: () => caption.replaceChildren(HEATMAP_HINT),
        onclick: (event) => {
          const cell = this.cellAt(event);
          onSelect(this.namesAt(cell), this.scoresAt(cell));
        },
      }, this.cursors[index]);
      place(layer, panel.area);
      return layer;
    });
    const alt = `Heatmap of ${heatmap.panels.map((panel) => panel.title).join(" and ")}`;
    this.node = element("section", { className: "card" },
      element("div", { className: "frame" },
        element("div", { className: "figure" }, element("img", { src: heatmap.image, alt }), ...layers)),
      element("div", { className: "toolbar" }, caption,
        element("label", {}, element("input", { type: "checkbox", className: "full-size" }), " Full size")));
  }

  cellAt({ currentTarget, clientX, clientY }) {
    const box = currentTarget.getBoundingClientRect();
    const index = (fraction, names) => clamp(Math.floor(fraction * names.length), 0, names.length - 1);
    return {
      row: index((clientY - box.top) / box.height, this.heatmap.rows),
      column: index((clientX - box.left) / box.width, this.heatmap.columns),
    };
  }

  namesAt({ row, column }) {
    return [this.heatmap.rows[row], this.heatmap.columns[column]];
  }

  scoresAt({ row, column }) {
    const { panels, columns } = this.heatmap;
    return panels
      .filter((panel) => panel.values.length)
      .map((panel) => [panel.title, panel.values[row * columns.length + column] ?? "NA"]);
  }

  describe(cell) {
    const scores = this.scoresAt(cell).map((score) => score.join(" "));
    return [this.namesAt(cell).join(" and "), ...scores].join("  ·  ");
  }

  // Frames the cell of the two `names`, or none.
  highlight([query, target] = []) {
    const { rows, columns } = this.heatmap;
    const [row, column] = [rows.indexOf(query), columns.indexOf(target)];
    for (const cursor of this.cursors) {
      cursor.hidden = row < 0 || column < 0;
      place(cursor, [column / columns.length, row / rows.length, 1 / columns.length, 1 / rows.length]);
    }
  }
}
