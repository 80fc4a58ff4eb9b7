// Unpacks a stored pair into superposed residues and alignment columns.

const subtract = (a, b) => a.map((value, axis) => value - b[axis]);
const add = (a, b) => a.map((value, axis) => value + b[axis]);
const scale = (a, factor) => a.map((value) => value * factor);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
const unit = (a) => scale(a, 1 / (Math.hypot(...a) || 1));

function unpackResidues(chain, role, move) {
  const numbers = chain.numbers.split("\t");
  return Array.from(chain.sequence, (letter, index) => ({
    role,
    letter,
    number: numbers[index],
    position: move(scale(chain.coordinates.slice(3 * index, 3 * index + 3), 0.01)),
  }));
}

// A column has a `query` residue, a `target` residue or both; with both it has a `distance`, and
// a `similarity` if the pair has cosines. Each residue of a column points back to it.
function unpackPair(pair, chains) {
  const superpose = (point) => add(pair.rotation.map((row) => dot(row, point)), pair.shift);
  const query = unpackResidues(chains[pair.query], "query", (point) => point);
  const target = unpackResidues(chains[pair.target], "target", superpose);
  let [nextQuery, nextTarget] = pair.start;
  let nextMatch = 0;
  const columns = Array.from(pair.path, (symbol) => {
    const column = { symbol: " " };
    if (symbol !== "D") column.query = query[nextQuery++];
    if (symbol !== "I") column.target = target[nextTarget++];
    if (column.query && column.target) {
      column.symbol = symbol;
      column.distance = distance(column.query.position, column.target.position);
      if (pair.cosines.length) column.similarity = pair.cosines[nextMatch++] / 100;
    }
    for (const residue of [column.query, column.target]) if (residue) residue.column = column;
    return column;
  });
  return { query, target, columns, hasSimilarity: pair.cosines.length > 0 };
}
