fn invoke(i: u32) {
  let row = i % p.results / p.columns;
  let within = vec2(row % p.rows * p.a_row, i % p.columns * p.b_column);
  add_chunk(i, matrices(row / p.rows) + within, 0u, p.depth);
}
