// Eliminates in `first`, by the CPU's steps. `second` is the permutation.
fn invoke(i: u32) {
  let start = i * p.rows * p.n;
  for (var at = start; at < start + p.rows * p.n; at++) { set_first(at, a(at)); }
  for (var row = 0u; row < p.rows; row++) { set_second(i * p.rows + row, row); }
  for (var k = 0u; k < min(p.rows, p.n); k++) {
    var best = k;
    var largest = vec2(0u);
    for (var row = k; row < p.rows; row++) {
      let z = widen(first(start + row * p.n + k));
      let size = add_f64(abs_f64(z.xy), abs_f64(z.zw));
      if less_u64(largest, size) || isnan_f64(size) {
        best = row;
        largest = size;
      }
    }
    if iszero_f64(largest) { continue; }
    let top = start + k * p.n;
    for (var column = 0u; column < p.n; column++) {
      let old = first(top + column);
      set_first(top + column, first(start + best * p.n + column));
      set_first(start + best * p.n + column, old);
    }
    let old = second(i * p.rows + k);
    set_second(i * p.rows + k, second(i * p.rows + best));
    set_second(i * p.rows + best, old);
    for (var row = top + p.n; row < start + p.rows * p.n; row += p.n) {
      let factor = quotient(first(row + k), first(top + k));
      set_first(row + k, factor);
      for (var column = k + 1u; column < p.n; column++) {
        set_first(row + column, subtract_$T(first(row + column), multiply_$T(factor, first(top + column))));
      }
    }
  }
}
