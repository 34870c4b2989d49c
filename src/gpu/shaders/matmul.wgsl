// The windows of a correlation may stick out on either side of the signal.
fn invoke(i: u32) {
  let row = i % p.results / p.columns;
  let column = i % p.columns;
  let starts = matrices(row / p.rows) + vec2(row % p.rows * p.a_row, b_column(column) - p.overhang);
  let first = p.overhang - min(column, p.overhang);
  var total: T;
  if IS_QUICK { total = quick_sum_chunk(i, starts, first, p.reach - column); }
  if doubt || !IS_QUICK { total = sum_chunk(i, starts, first, p.reach - column); }
  add_to_sum(i, total);
}
