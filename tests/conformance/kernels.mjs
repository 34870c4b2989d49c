// The functions that may pass on WebGPU without dispatching a kernel. Every other one must.

const words = (text) => text.trim().split(/\s+/);

const VIEWS = words(`
  transpose moveaxis swapaxes expand_dims squeeze broadcast_to broadcast_arrays atleast_1d atleast_2d atleast_3d
  flip unstack diagonal real imag rot90 split array_split sliding_window_view
  matrix_transpose linalg.matrix_transpose rollaxis fliplr flipud hsplit vsplit dsplit view ix_ linalg.diagonal
`);

// These read no array's values.
const HOST_ONLY = words(`
  polynomial.legendre.leggauss polynomial.hermite.hermgauss polynomial.hermite_e.hermegauss polynomial.laguerre.laggauss
  ndim shape size get_dtype_name result_type promote_types can_cast frombuffer
  zeros empty zeros_like empty_like arange diag_indices linspace logspace indices tril_indices triu_indices
  fft.fftfreq fft.rfftfreq signal.butter
  isfortran iscomplexobj isrealobj broadcast_shapes min_scalar_type common_type diag_indices_from
  tril_indices_from triu_indices_from mgrid ogrid finfo iinfo isdtype issubdtype
`);

// Text shows only values that are on the host.
const TEXT = ["toString", "array2string"];

// These factorisations take their turn in the queue and run on the CPU.
const CPU_ROUTED = words(`
  linalg.qr linalg.svd linalg.svdvals linalg.pinv linalg.lstsq linalg.matrix_rank linalg.eig linalg.eigvals linalg.schur
`);

// These take their elements in order, or as bytes, on the CPU.
const IN_ORDER = /^(byteswap|(divide|floor_divide|remainder|fmod|power|copysign|nextafter|arctan2|\w+_shift|\w*equal|less|lcm|heaviside|float_power|ldexp)\.(reduce|accumulate|reduceat|at))$/;
const UNARY_UPDATES = words("negative square abs invert logical_not sign isnan conj bitwise_count sqrt").map((name) => `${name}.at`);

const WITHOUT_KERNELS = new Set([...VIEWS, ...HOST_ONLY, ...TEXT, ...CPU_ROUTED, ...UNARY_UPDATES]);

/** A known fault is one call, which may be an error or a CPU-routed dtype. */
export const mustDispatch = ({ name, cases }) => !cases[0][3]?.id && !WITHOUT_KERNELS.has(name) && !IN_ORDER.test(name);
