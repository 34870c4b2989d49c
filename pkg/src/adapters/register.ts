// Makes a library a backend. ndweb traces each call on stand-ins, which gives NumPy's errors, shapes
// and dtypes; the definitions here give only the values.
import {
  call as callByName,
  compute,
  isOptions,
  NDArray,
  ownerOf,
  placeholder,
  register_backend,
  register_function,
  replace,
  scope,
  to_ndarray,
  TypeError,
} from "./core.js";
import { PARAMETERS } from "../generated/parameters.js";
import type { DType, Operand } from "../types.js";
import { cond } from "./branching.js";
import { type Arguments, type AdapterCall, Context, type Definition } from "./context.js";
import { ELEMENTWISE } from "./elementwise.js";
import { adopt } from "./host.js";
import { INDEXING } from "./indexing.js";
import { checkArithmetic } from "./integers.js";
import { type Tensor, Unsupported, isComplex, sizeOf } from "./library.js";
import { MOVEMENT } from "./movement.js";
import { PADDING } from "./padding.js";
import { PRODUCTS } from "./products.js";
import { SPECTRAL } from "./spectral.js";
import { type Adapter, mended } from "./trust.js";

export const DEFINITIONS: Record<string, Definition> = {
  ...MOVEMENT, ...INDEXING, ...PADDING, ...ELEMENTWISE, ...PRODUCTS, ...SPECTRAL,
};
/** A stand-in answers these. */
const QUERIES = ["shape", "ndim", "size", "get_dtype_name", "result_type"];

function bind(name: string, values: unknown[]): Arguments {
  const last = values.at(-1);
  const [given, args] = isOptions(last) ? [values.slice(0, -1), { ...last }] : [values, {}];
  PARAMETERS[name].forEach((parameter, at) => {
    if (parameter.startsWith("*")) args[parameter.slice(1)] = given.slice(at);
    else if (given[at] !== undefined) args[parameter] = given[at];
  });
  return args;
}

const isTensor = (value: unknown): boolean => ownerOf(value) !== undefined;

function lazy(value: unknown): Operand {
  const standIn = ({ shape, dtype }: Tensor): NDArray => placeholder("operand", shape, dtype as DType);
  return replace(value, isTensor, standIn) as Operand;
}

/** One result, from the parts that its definition gives. */
function finish(context: Context, definition: Definition, args: Arguments): Tensor {
  const { library } = context.call;
  const { shape } = context.result;
  const dtype = context.held();
  const parts = sizeOf(shape) === 0 ? context.parts([]) : definition.compute(context, args);
  const [re, im] = parts.map((part) => (isComplex(dtype) ? part : part.cast(dtype)).reshape(shape).tensor);
  return im && library.complex ? library.complex.join(re, im) : re;
}

function run(library: Adapter, name: string, definition: Definition, values: unknown[]): unknown {
  // This form is `nonzero`, whose shapes depend on the values.
  if (name === "where" && values.length === 1) throw new Unsupported();
  const args = bind(name, values);
  if (args.out != null) throw new TypeError(`${name}: arrays of ${library.name} cannot be written to, so there is no out`);
  // No definition reads these options, so ndweb must.
  if ((args.where ?? true) !== true || (args.order ?? "C") !== "C" || (args.casting ?? args.device) != null) throw new Unsupported();
  const operands = new Set<Tensor>();
  const settled = (x: Tensor): unknown => (library.isAbstract(x) ? x : to_ndarray(x));
  for (const [parameter, value] of Object.entries(args)) {
    if (definition.operands.includes(parameter)) replace(value, isTensor, (x: Tensor) => operands.add(x));
    else args[parameter] = replace(value, isTensor, settled);
  }
  const traced = replace(values, isTensor, (x: Tensor) => lazy(operands.has(x) ? x : settled(x)));
  const expected = callByName(name, ...(traced as unknown[])) as NDArray | NDArray[];
  const specs = expected instanceof NDArray ? [expected] : expected;

  const asked = args.dtype == null ? undefined : specs[0].dtype;
  if (asked && !library.holds(asked)) throw new TypeError(`${name}: ${library.name} has no dtype ${asked}`);
  const tensors = [...operands];
  let isAbstract = false;
  replace(values, isTensor, (x: Tensor) => (isAbstract ||= library.isAbstract(x)));
  const given = definition.operands.map((parameter) => args[parameter]).filter((value) => value != null);
  const isOddPadding = args.reflect_type === "odd";
  checkArithmetic(library, { name, dtype: specs[0]?.dtype, operands: given, tensors, isAbstract, isOddPadding });

  // Only the library's own arrays, or an explicit dtype, bring in a precision other than its default.
  const present = [asked, ...tensors.map(({ dtype }) => dtype)];
  const allows = (dtype: DType): boolean => present.includes(dtype) || (library.holds(dtype) && !/^float(16|64)/.test(dtype));
  const trust = library.prepare(tensors);
  const call: AdapterCall = { name, library: mended(library, trust), trust, isAbstract, allows, standIn: lazy };
  const results = library.scope(() =>
    specs.map(({ shape, dtype }, index) => finish(new Context(call, { index, shape, dtype }), definition, args)),
  );
  return expected instanceof NDArray ? results[0] : results;
}

export function registerLibrary(library: Adapter): void {
  register_backend<Tensor>({
    name: library.name,
    is: library.is,
    is_traced: library.isTraced,
    to_ndarray: library.read,
    from_ndarray: (array) => scope(() => adopt(library, array)),
  });
  for (const name of QUERIES) {
    register_function(library.name, name, (...values: unknown[]) => scope(() => callByName(name, ...values.map(lazy))));
  }
  for (const [name, definition] of Object.entries(DEFINITIONS)) {
    register_function(library.name, name, (...values: unknown[]) => {
      let result: unknown;
      try {
        // The scope would otherwise search the library's arrays for ndweb's.
        scope(() => void (result = run(library, name, definition, values)));
      } catch (error) {
        if (!(error instanceof Unsupported)) throw error;
        return compute(name, (...copies) => callByName(name, ...copies), values);
      }
      return result;
    });
  }
  register_function(library.name, "cond", cond.bind(undefined, library));
}
