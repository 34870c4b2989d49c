// The rows of kernels.mjs. A row has:
//   call       the function's name in NumPy
//   sizes      for `n`: a tenth of the usual work, the usual work, and ten times it
//   operands   a line of NumPy that gives them as a tuple, which both `evaluate` and Python run
//   part       which entry of a result that is a tuple is checked
//   unordered  whether order and signs are free, so that only the sorted magnitudes are checked
//   isWide     whether NumPy uses vectors wider than 128 bits, so that it is also timed without
//   tolerance  the error allowed, relative to the largest value

const LINEAR = [100_000, 1_000_000, 10_000_000];
const SMALLER = [10_000, 100_000, 1_000_000];
const SQUARE = [316, 1000, 3162];
const CUBIC = [172, 371, 800];

const MATRIX = "(normal(n, n) / n ** 0.5,)";
const POSITIVE = "a = normal(n, n) / n ** 0.5\n(a @ a.T + np.eye(n),)";
const CONSTANT = "(np.ones((n, n)) * 0.3,)";
const WIDE = { isWide: true };
const SINGLE = { tolerance: 1e-5 };

const factor = (name, operands, more) => ({ call: `linalg.${name}`, sizes: CUBIC, operands, tolerance: 1e-8, isWide: operands !== CONSTANT, ...more });
const linear = (call, operands, more) => ({ call, sizes: LINEAR, operands, ...more });
const product = (sizes, operands, more) => ({ call: "matmul", sizes, operands, isWide: true, ...more });
const elementwise = (call, operand = "normal(n)") => [call, linear(call, `(${operand},)`, WIDE)];

export const KERNEL_ROWS = Object.fromEntries([
  ["svdvals, constant", factor("svdvals", CONSTANT)],
  ["qr, constant", factor("qr", CONSTANT, { part: 1, unordered: true })],
  ["matrix_rank, constant", factor("matrix_rank", CONSTANT)],
  ["inv", factor("inv", MATRIX)],
  ["det", factor("det", MATRIX)],
  ["solve", factor("solve", "(normal(n, n), normal(n))")],
  ["cholesky", factor("cholesky", POSITIVE)],
  ["qr", factor("qr", MATRIX, { part: 1, unordered: true })],
  ["eigh", factor("eigh", POSITIVE, { part: 0 })],
  ["svdvals", factor("svdvals", MATRIX)],
  ["svd", factor("svd", MATRIX, { part: 1 })],
  ["eig", factor("eig", MATRIX, { sizes: [86, 186, 400], part: 0, unordered: true })],
  ["matmul, float32", product(CUBIC, 'a = normal(n, n).astype("float32")\n(a, a.T.copy())', SINGLE)],
  ["matmul, complex128", product([108, 232, 500], "a = normal(n, n) + 1j * normal(n, n)\n(a, a.T.copy())")],
  ["matrix times vector", product(SQUARE, "(normal(n, n), normal(n))")],
  ["vector times matrix", product(SQUARE, "(normal(n), normal(n, n))")],
  ["power(a, 2.5)", linear("power", "(uniform(n), 2.5)", WIDE)],
  elementwise("exp"),
  elementwise("log", "uniform(n)"),
  elementwise("sin"),
  elementwise("tan"),
  elementwise("arcsin", "uniform(n)"),
  elementwise("expm1"),
  elementwise("sinh"),
  ["interp, sorted points", linear("interp", "(np.linspace(0, 1, n), np.linspace(0, 1, 1000), normal(1000))")],
  ["isin, integers", linear("isin", '((uniform(n) * n).astype("int64"), (uniform(n // 100) * n).astype("int64"))')],
  ["sort", linear("sort", "(normal(n),)", WIDE)],
  ["unique, integers", linear("unique", '((uniform(n) * n / 10).astype("int64"),)', { sizes: SMALLER })],
  ["median", linear("median", "(normal(n),)")],
  ["partition", linear("partition", "(normal(n), n // 3)", { ...WIDE, unordered: true, sizes: SMALLER })],
  ["fft2", { call: "fft.fft2", sizes: [160, 512, 1600], operands: "(normal(n, n) + 1j * normal(n, n),)" }],
  ["fft2, complex64", { call: "fft.fft2", sizes: [160, 512, 1600], operands: '((normal(n, n) + 1j * normal(n, n)).astype("complex64"),)', ...SINGLE }],
  ["rfft of rows of 512", linear("fft.rfft", "(normal(n // 512, 512),)")],
  ["rfft of rows of 512, float32", linear("fft.rfft", '(normal(n // 512, 512).astype("float32"),)', SINGLE)],
  ["sparse matrix times vector", { call: "sparse.matmul", sizes: [63, 200, 632], operands: "(poisson(n), normal(n * n))" }],
  ["any, true early", linear("any", "(uniform(n) < 0.01,)")],
  ["all, false early", linear("all", "(uniform(n) > 0.01,)")],
  ["argmax, true early", linear("argmax", "(uniform(n) < 0.01,)")],
  ["loadtxt", linear("loadtxt", "(table(n),)", { sizes: SMALLER })],
]);
