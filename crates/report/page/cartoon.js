// Turns a C-alpha trace into the atoms that 3Dmol.js draws a cartoon from: it needs each
// residue's secondary structure, and a carbonyl oxygen to say which way the ribbon lies.

const MAX_BONDED_DISTANCE = 4.7;
const MAX_SHEET_DISTANCE = 5.6;
// The C-alpha distances two, three and four residues apart, and how far they may stray.
const HELIX = { distances: [5.45, 5.2, 6.2], tolerances: [0.7, 0.9, 1.1] };
const STRAND = { distances: [6.7, 9.9], tolerances: [0.7, 1.0] };

// The runs of residues between chain breaks.
function segmentsOf(residues) {
  const segments = [];
  residues.forEach((residue, index) => {
    const previous = residues[index - 1];
    if (!previous || distance(previous.position, residue.position) > MAX_BONDED_DISTANCE) segments.push([]);
    segments.at(-1).push(residue);
  });
  return segments;
}

// The residues of a segment that lie in some window of the given `shape`.
function residuesShaped(segment, { distances, tolerances }) {
  return segment.flatMap((first, start) => {
    const window = segment.slice(start, start + distances.length + 2);
    const fits = distances.every((expected, k) =>
      window[k + 2] && Math.abs(distance(first.position, window[k + 2].position) - expected) < tolerances[k]);
    return fits ? window : [];
  });
}

// Maps residues to "h" in a helix, and to "s" in a run of three or more that lies beside another
// extended stretch.
function secondaryStructure(segments) {
  const kinds = new Map(segments.flatMap((segment) => residuesShaped(segment, HELIX)).map((r) => [r, "h"]));
  const chain = segments.flat();
  const extended = new Set(segments.flatMap((segment) => residuesShaped(segment, STRAND)));
  const candidates = chain.map((residue, index) => ({ residue, index }))
    .filter(({ residue }) => extended.has(residue) && !kinds.has(residue));
  const paired = new Set(candidates
    .filter((a) => candidates.some((b) =>
      Math.abs(a.index - b.index) > 2 && distance(a.residue.position, b.residue.position) < MAX_SHEET_DISTANCE))
    .map(({ residue }) => residue));
  for (const segment of segments) {
    for (let start = 0; start + 3 <= segment.length; start++) {
      const run = segment.slice(start, start + 3);
      if (run.every((residue) => paired.has(residue))) run.forEach((residue) => kinds.set(residue, "s"));
    }
  }
  return kinds;
}

// The direction of the ribbon's width at `index`: along the axis in a helix, and elsewhere
// square to the plane of three successive C-alphas, which in a sheet points at the next strand.
function ribbonSide(segment, index, kinds) {
  if (segment.length < 3) return [0, 0, 1];
  const centre = clamp(index, 1, segment.length - 2);
  const step = (from) => subtract(segment[from + 1].position, segment[from].position);
  const inward = (at) => subtract(step(at), step(at - 1));
  const inHelix = (at) => [at - 1, at, at + 1].every((k) => kinds.get(segment[k]) === "h");
  const turn = [centre, centre - 1].find((at) => inHelix(at) && inHelix(at + 1));
  const side = unit(turn === undefined ? cross(step(centre), step(centre - 1)) : cross(inward(turn), inward(turn + 1)));
  return dot(side, side) ? side : [0, 0, 1];
}

// Each atom's `residue` is a function, which 3Dmol.js does not copy into.
function cartoonAtoms(residues) {
  const segments = segmentsOf(residues);
  const kinds = secondaryStructure(segments);
  return segments.flatMap((segment, number) => segment.flatMap((residue, index) => {
    const atom = (name, [x, y, z]) => ({
      atom: name, elem: name[0], x, y, z,
      // A chain of its own for each segment, so that no break is bridged.
      chain: String(number), resi: index, resn: "ALA", ss: kinds.get(residue) ?? "c",
      isolated: segment.length === 1, residue: () => residue,
    });
    return [atom("CA", residue.position), atom("O", add(residue.position, ribbonSide(segment, index, kinds)))];
  }));
}
