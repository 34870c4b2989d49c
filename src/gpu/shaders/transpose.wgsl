// A workgroup reads a square down its columns and writes it along its rows, so that neighbouring
// lanes touch neighbouring memory both times. The spare column keeps them in different banks.
var<workgroup> tile: array<T, SIDE * (SIDE + 1u)>;

fn invoke(group: u32, lane: u32) {
  let size = vec2(p.columns, p.rows);
  let squares = (size - 1u) / SIDE + 1u;
  let corner = vec2(group % squares.x, group / squares.x % squares.y) * SIDE;
  let first_row = group / (squares.x * squares.y) * p.rows;
  for (var k = lane; k < SIDE * SIDE; k += 128u) {
    let at = corner + vec2(k / SIDE, k % SIDE);
    if all(at < size) { tile[k + k / SIDE] = value((first_row + at.y) * p.columns + at.x); }
  }
  workgroupBarrier();
  for (var k = lane; k < SIDE * SIDE; k += 128u) {
    let at = corner + vec2(k % SIDE, k / SIDE);
    let i = (first_row + at.y) * p.columns + at.x;
    if all(at < size) { set_output(address(i), tile[k % SIDE * (SIDE + 1u) + k / SIDE]); }
  }
}
