/** Calls `fn` on a temporary array and frees that. */
export function consume(temporary, fn) {
  const result = fn(temporary);
  temporary.dispose();
  return result;
}
