fn invoke(i: u32) {
  let start = i * p.n * p.n;
  for (var at = start; at < start + p.n * p.n; at++) {
    let column = at % p.n;
    let row = at - column;
    let top = start + column * p.n;
    var sum = $Value();
    if top <= row {
      for (var k = 0u; k < column; k++) { sum = add_$T(sum, multiply_$T(conjugate(first(top + k)), first(row + k))); }
      sum = subtract_$T(a(at), sum);
    }
    if top < row { sum = over(sum, first(top + column).xy); }
    if top == row {
      if less_equal_f64(sum.xy, vec2(0u)) {
        set_first(start, REFUSED);
        return;
      }
      sum = real(sqrt_f64(sum.xy));
    }
    set_first(at, sum);
  }
}
