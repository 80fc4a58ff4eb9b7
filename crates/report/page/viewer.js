// The superposed pair in 3D.

const CARTOON = { style: "oval", arrows: true, thickness: 0.35 };
const TUBE = { style: "oval", ribbon: true, thickness: 0.25 };
// Ångströms left free around the C-alphas.
const MARGIN = [4, 4, 4];

class StructureView {
  // `onPoint` is told which residue the pointer is on, or null.
  constructor(node, onPoint) {
    this.node = node;
    this.onPoint = onPoint;
    this.models = {};
    try {
      this.viewer = $3Dmol.createViewer(node, { backgroundColor: "white", antialias: true, hoverDuration: 80 });
      this.viewer.setProjection("orthographic");
    } catch {
      node.replaceChildren(element("p", { className: "note" }, "The 3D view needs WebGL, which is off in this browser."));
    }
  }

  load(pair) {
    if (!this.viewer) return;
    this.viewer.clear().resize();
    this.positions = pair.residues.map(({ position }) => position);
    for (const role of ["query", "target"]) {
      this.models[role] = this.viewer.addModel();
      this.models[role].addAtoms(cartoonAtoms(pair[role]));
    }
    this.viewer.setHoverable({}, true, (atom) => this.onPoint(atom.residue()), () => this.onPoint(null));
    this.resetView();
  }

  // Under a colouring that the two chains share, the target is a thin tube, to tell them apart.
  paint(colouring, visible) {
    for (const [role, model] of Object.entries(this.models)) {
      const colorfunc = (atom) => colouring.colourOf(atom.residue());
      const shape = role === "target" && colouring.shared ? TUBE : CARTOON;
      model.setStyle({}, visible[role] ? { cartoon: { ...shape, colorfunc } } : {});
      if (visible[role]) model.setStyle({ isolated: true, atom: "CA" }, { sphere: { radius: 0.7, colorfunc } });
    }
    this.viewer?.render();
  }

  // Puts a ball on each of `residues`.
  mark(residues) {
    if (!this.viewer) return;
    this.viewer.removeAllShapes();
    for (const { position: [x, y, z] } of residues) {
      this.viewer.addSphere({ center: { x, y, z }, radius: 1.3, color: "#f02832" });
    }
    this.viewer.render();
  }

  // Faces the pair, and fills the frame with it.
  resetView() {
    if (!this.viewer) return;
    const bound = (pick) => this.positions.reduce((a, b) => a.map((value, axis) => pick(value, b[axis])));
    const [low, high] = [bound(Math.min), bound(Math.max)];
    const depth = this.viewer.zoomTo().getView()[3];
    this.viewer.setView([...scale(add(low, high), -0.5), depth, 0, 0, 0, 1]);
    const corners = [subtract(low, MARGIN), add(high, MARGIN)];
    const [from, to] = this.viewer.modelToScreen(corners.map(([x, y, z]) => ({ x, y, z })));
    const { clientWidth, clientHeight } = this.node;
    this.viewer.zoom(Math.min(clientWidth / Math.abs(to.x - from.x), clientHeight / Math.abs(to.y - from.y)));
  }
}
