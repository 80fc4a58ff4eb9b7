// Points and directions, as arrays of three numbers.

const subtract = (a, b) => a.map((value, axis) => value - b[axis]);
const add = (a, b) => a.map((value, axis) => value + b[axis]);
const scale = (a, factor) => a.map((value) => value * factor);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
const unit = (a) => scale(a, 1 / (Math.hypot(...a) || 1));

const sum = (points) => points.reduce(add, [0, 0, 0]);

// The direction in which centred `points` spread most, by power iteration from the farthest.
function widestDirection(points) {
  let direction = unit(points.reduce((far, point) => (dot(point, point) > dot(far, far) ? point : far), [0, 0, 0]));
  for (let round = 0; round < 20; round++) {
    direction = unit(sum(points.map((point) => scale(point, dot(point, direction)))));
  }
  return direction;
}

// A rigid motion that lays `points` widest along x and thinnest along z, where they overlap least.
function faceOn(points) {
  const centre = scale(sum(points), 1 / points.length);
  const centred = points.map((point) => subtract(point, centre));
  const x = widestDirection(centred);
  const y = widestDirection(centred.map((point) => subtract(point, scale(x, dot(point, x)))));
  const z = cross(x, y);
  const onOneLine = dot(z, z) < 0.999;
  return onOneLine ? (point) => point : (point) => [x, y, z].map((axis) => dot(axis, point));
}
