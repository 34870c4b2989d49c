// Awkward arguments, as source text, so that a failure can be pasted. Every number is small or beyond
// all limits: those between ask for work that is long but legitimate.
import { DTYPES } from "../../conformance/runner/codec.mjs";

const words = (text) => text.trim().split(/\s+/);
const quoted = (text) => JSON.stringify(text);

const SMALL = words("0 0 1 1 -1 -1 2 -2 3 -3 5 7 63 64 65 -65 0n 2n -1n true false");
const HUGE = words(`
  2**31 -(2**31) -(2**31)-1 2**32-1 2**32 2**32+1 2**32+2 -(2**32) 2**40 -(2**40) 2**53-1 -(2**53-1) 2**53
  2n**62n -(2n**62n) 2n**63n-1n 2n**63n-1n 2n**63n-2n -(2n**63n) -(2n**63n) 1n-2n**63n 2n**63n 2n**64n-1n 2n**64n
  2n**127n-1n -(2n**127n) 2n**200n 2**63 -(2**63) 1e30 1.7e308 -1.7e308`);
const REAL = words("NaN NaN Infinity -Infinity -0 0.5 -0.5 1.5 5e-324 1e-300 ({re:1,im:2}) ({re:NaN,im:Infinity})");
const SIZES = words(`n n n.add(1) n.subtract(3) n.multiply(n) n.multiply(-1) n.floor_divide(2) n.multiply(2n**62n)
  n.add(2n**63n-1n) nd.size_param("m")`);
const TEXTS = [
  ...words(`
    : ::-1 ::0 1: ... .... ::: 9223372036854775807: -9223372036854775808::-9223372036854775808 ::4294967296
    ::9223372036854775807 99999999999999999999999: ii ij,jk ...,... ii->ii i->ij -> , é 💥 \ud800 __proto__
    C F K wrap clip raise edge reflect symmetric linear_ramp mean median constant full same valid left right
    nearest lower auto fd stone fro nuc ortho ij xy complete r unsafe cpu webgpu`),
  "",
  "a".repeat(100),
].map(quoted);
const DTYPE_NAMES = Object.values(DTYPES).map(({ name }) => quoted(name));
const JUNK = words(`
  null null undefined undefined [] [] [[]] [[],[]] [[1],[2,3]] [null] [,1] ["a"] ({}) Symbol() (()=>1) (x=>x) (x=>[x,x])
  Object.create(null) new(Date)(0) new(Map) /x/ Promise.resolve(1) Object(1) Object(1n) new(ArrayBuffer)(8)
  new(SharedArrayBuffer)(8) new(DataView)(new(ArrayBuffer)(8)) new(Float32Array)(0) Uint8Array.of(1,0) Int32Array.of(1,0)
  detached(Float64Array) detached(DataView) detached(Uint8Array).buffer ({data:detached(Int32Array),shape:[4]})
  ({data:Int8Array.of(1,2),shape:[3]}) ({data:Int8Array.of(1,2),shape:[-1,1],dtype:"complex64"})
  ({data:Uint8Array.of(2,255),shape:[2],dtype:"bool"}) ({data:Float32Array.of(1,2,3),shape:[-1],dtype:"complex64"})
  ({data:[1],shape:null}) ({data:Int8Array.of(1),shape:[2],stride:[5]}) ({data:Int8Array.of(1),shape:[2**40],stride:[0]})
  ({data:null,shape:[1],stride:[1]}) ({re:1}) ({0:1,7:2}) ({length:2**32}) Array(2**32-1) ({unknown:1})
  disposed() disposed() [disposed()] cyclicList() cyclicObject() nested(64) nested(65) nested(1e4)
  Object.create(nd.NDArray.prototype) Object.create(nd.Size.prototype) nd.random.default_rng(1)`);
const SHAPES = words(`[] [] [] [0] [0] [1] [2] [3] [5] [0,0] [0,3] [3,0] [1,1] [2,2] [3,3] [2,3] [3,1] [0,2,2] [2,0,0]
  [2,0,3] [2,3,4] [2,2,2] [1,2,1,2,2] ones(9) ones(33) ones(63) ones(64) ones(64) [...ones(62),2,2] [0,...ones(63)]`);
const SYMBOLIC_SHAPES = words("[n] [n,n] [n,3] [2,n] [n,0] [n.subtract(3)] [2**40] [2n**62n,4] [2**31,2**31,2**31]");
const FILLS = words("0 1 2 -1 NaN Infinity 2**40 2n**63n-1n -(2n**63n)");

/** `random` has `pick(list)` and `below(count)`. */
export function valueMakers({ pick, below }) {
  const some = (make) => `[${Array.from({ length: 1 + below(3) }, make)}]`;
  const number = () => pick(pick([SMALL, SMALL, SMALL, HUGE, HUGE, HUGE, REAL, SIZES]));
  const text = () => pick(pick([TEXTS, DTYPE_NAMES]));
  const dtype = () => pick(pick([DTYPE_NAMES, ['"float64"', '"int64"', '"bool"']]));
  const filled = () => `filled(${pick(SHAPES)},${pick(FILLS)},${dtype()})`;
  const counting = () => `counting(${pick(SHAPES)},${dtype()})`;
  const lazy = () => `lazy(${pick(pick([SHAPES, SYMBOLIC_SHAPES]))},${dtype()})`;
  const sparse = () => `nd.sparse.csr_array(counting([${below(4)},${below(4)}],${dtype()}))`;
  const array = () => (below(20) ? pick([filled, filled, counting, counting, lazy]) : sparse)();
  const numbers = () => pick([number, number, () => some(number), () => some(() => some(number))])();
  const junk = () => pick(JUNK);
  const any = () => pick([numbers, numbers, array, array, junk, junk, text, () => some(any)])();

  /** Changes all operands of a call alike, so that they still fit each other. */
  function theme() {
    const [length, rank, fill, other] = [1 + below(4), pick([9, 33, 62, 63, 64]), pick(FILLS), dtype()];
    const replaced = (shape, by) => `[${shape.map((own) => (own === length || own > 5 ? by : own))}]`;
    return pick([
      (shape, own) => `counting(${replaced(shape, 0)},${own})`,
      (shape, own) => `counting(${replaced(shape, 1)},${own})`,
      (shape, own) => `counting([...ones(${Math.max(rank - shape.length, 0)}),${shape}],${own})`,
      (shape, own) => `counting([0,${shape}],${own})`,
      (shape) => `counting([${shape}],${other})`,
      (shape, own) => `filled([${shape}],${fill},${own})`,
      (shape, own) => `lazy([${shape}],${own})`,
      (shape, own) => `lazy(${replaced(shape, "n")},${own})`,
      (shape, own) => `lazy(${replaced(shape, pick(HUGE))},${own})`,
    ]);
  }
  return { number, numbers, text, array, sparse, any, theme };
}

/** What the source text may name, besides `nd`. Each placeholder is added to the list. */
export function helpers(nd, placeholders) {
  const ones = (rank) => Array(rank).fill(1);
  return {
    n: nd.size_param("n"),
    ones,
    lazy: (shape, dtype) => placeholders.at(placeholders.push(nd.placeholder(`p${placeholders.length}`, shape, dtype)) - 1),
    counting: (shape, dtype) => nd.arange(shape.reduce((size, length) => size * length, 1)).astype(dtype).reshape(shape),
    // A narrow integer would saturate to a count that is long to work through.
    filled: (shape, value, dtype) => nd.full(shape, /int(16|32)/.test(dtype) && !(Math.abs(Number(value)) < 3) ? 3 : value).astype(dtype),
    /** The gradient of a call whose operands are scaled by the argument of `call`. */
    gradient(call) {
      function loss(scale) {
        const result = call(scale);
        if (result instanceof Promise) result.catch(() => undefined);
        return nd.sum(nd.real([result].flat()[0]));
      }
      return nd.grad(loss)(1.5);
    },
    nested: (depth) => ones(depth).reduce((inner) => [inner], 1),
    disposed() {
      const array = nd.ones([2]);
      array.dispose();
      return array;
    },
    detached(Class) {
      const buffer = new ArrayBuffer(16);
      const view = new Class(buffer);
      structuredClone(buffer, { transfer: [buffer] });
      return view;
    },
    cyclicList() {
      const list = [];
      list.push(list, list);
      return list;
    },
    cyclicObject() {
      const object = {};
      return Object.assign(object, { axis: object, data: object });
    },
  };
}
