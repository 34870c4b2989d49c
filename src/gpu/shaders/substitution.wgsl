// Solves for one column of `b`, whose rows `c` permutes.
fn invoke(i: u32) {
  let matrix = i / p.columns * p.n;
  let start = matrix * p.columns + i % p.columns;
  for (var step = 0u; step < p.n; step++) {
    let row = select(p.n - 1u - step, step, p.is_lower != 0u);
    let solved = select(row + 1u, 0u, p.is_lower != 0u);
    var rest = b(start + min(c(matrix + row), p.n - 1u) * p.columns);
    for (var k = solved; k < solved + step; k++) {
      rest = subtract_$T(rest, multiply_$T(a((matrix + row) * p.n + k), first(start + k * p.columns)));
    }
    if p.has_unit_diagonal == 0u {
      let diagonal = a((matrix + row) * p.n + row);
      if iszero_$T(diagonal) {
        set_first(start, REFUSED);
        return;
      }
      rest = quotient(rest, diagonal);
    }
    set_first(start + row * p.columns, rest);
  }
}
