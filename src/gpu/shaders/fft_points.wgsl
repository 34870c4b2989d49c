fn root(power: u32) -> Z {
  let coarse = number(roots(p.step + power / p.step));
  return plus(coarse, times(number(roots(power % p.step)), coarse));
}

// Point k of a line that has `length` of them.
fn point(outer: u32, k: u32, length: u32, inner: u32) -> $Value {
  let at = select(k, length - k, p.backwards != 0u && k != 0u);
  return input((outer * length + at) * p.inner + inner);
}
