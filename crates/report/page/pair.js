// Unpacks a stored pair into superposed residues and alignment columns.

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
  const residues = query.concat(target);
  const turn = faceOn(residues.map(({ position }) => position));
  for (const residue of residues) residue.position = turn(residue.position);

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
  return { query, target, residues, columns, hasSimilarity: pair.cosines.length > 0 };
}
