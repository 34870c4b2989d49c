// `loadtxt`, `genfromtxt` and `savetxt`.
import { dispatched } from "./dispatch.js";
import { MemoryError, TypeError, ValueError } from "./errors.js";
import { type Binary, download } from "./files.js";
import { asarray } from "./generated/functions.js";
import { naming } from "./naming.js";
import type { NDArray } from "./ndarray.js";
import { withPlainNumbers } from "./registry.js";
import { scope } from "./scope.js";
import { type Columns, readTable } from "./table.js";
import { type GenfromtxtOptions, type LoadtxtOptions, type Reader, type TableOptions, tableOptions } from "./table-options.js";
import { type SavetxtOptions, tableWriter } from "./table-writer.js";
import type { Operand } from "./types.js";

interface Reads<Source, Options, Wrap extends boolean> {
  /** With `names`, an object of the columns of a text file. */
  <Held extends Columns<unknown> | object = Columns>(file: Source, options: Options & { names: true | string | readonly string[] }): Wrap extends true ? Promise<Held> : Held;
  /** The table of numbers in a text file. */
  (file: Source, options?: Options): Wrap extends true ? Promise<NDArray> : NDArray;
}

/** An engine's longest string is a little longer. */
const MOST_BYTES = 500e6;

/** Runs the steps of a function. An engine says with a `RangeError` that a string or a buffer is too long. */
function running<Result>(name: string, steps: () => Result): Result {
  return naming(name, () => {
    try {
      return steps();
    } catch (error) {
      throw error instanceof RangeError && /length|alloc|size/i.test(error.message) ? new MemoryError(`the table is too large (${error.message})`) : error;
    }
  });
}

function textOf(file: unknown, { max_bytes, encoding }: TableOptions): string {
  const [limit, size] = [Math.min(max_bytes, MOST_BYTES), typeof file === "string" ? file.length : (file as Binary)?.byteLength];
  if (typeof size !== "number") throw new TypeError("expected text or bytes or, if it is awaited, a Blob or a Response");
  if (size > limit) throw new MemoryError(`the file is over the size limit of ${limit}; see max_bytes`);
  if (typeof file === "string") return file;
  try {
    return new TextDecoder(encoding ?? undefined).decode(file as ArrayBuffer);
  } catch (error) {
    throw new (error instanceof RangeError ? ValueError : TypeError)(`the bytes cannot be decoded: ${(error as Error).message}`);
  }
}

const optionsOf = (reader: Reader, given: unknown[]): TableOptions => naming(reader, () => tableOptions(reader, given));

const read = (reader: Reader, file: unknown, options: TableOptions): unknown =>
  running(reader, () => scope(() => readTable(reader, textOf(file, options), options)));

const later = (reader: Reader): unknown =>
  dispatched(reader, withPlainNumbers(async (file: unknown, ...given: unknown[]) => {
    const options = optionsOf(reader, given);
    const isStreamed = typeof (file as Blob)?.arrayBuffer === "function";
    return read(reader, isStreamed ? await download(reader, file as Blob, Math.min(options.max_bytes, MOST_BYTES)) : file, options);
  }));

const atOnce = (reader: Reader): unknown =>
  dispatched(`${reader}Sync`, withPlainNumbers((file: unknown, ...given: unknown[]) => read(reader, file, optionsOf(reader, given))));

/** The table of numbers in a text file, which is the text itself, bytes, a `Blob` or a `Response`. With `names`, an object of its columns. */
export const loadtxt = later("loadtxt") as Reads<string | Binary | Blob | Response, LoadtxtOptions, true>;
/** As `loadtxt`, at once, from text or bytes. */
export const loadtxtSync = atOnce("loadtxt") as Reads<string | Binary, LoadtxtOptions, false>;
/** As `loadtxt`, but gaps and words become NaN, or the `filling_values`. */
export const genfromtxt = later("genfromtxt") as Reads<string | Binary | Blob | Response, GenfromtxtOptions, true>;
/** As `genfromtxt`, at once, from text or bytes. */
export const genfromtxtSync = atOnce("genfromtxt") as Reads<string | Binary, GenfromtxtOptions, false>;

function prepared(a: Operand, given: unknown[]): [NDArray, (values: unknown) => string] {
  return running("savetxt", () => {
    const array: NDArray = asarray(a);
    const write = tableWriter(array, given);
    return [array, (values) => running("savetxt", () => write(values as never))];
  });
}

/** The text of a vector or a matrix, with a line for each row. In the default format it reads back exactly. */
export const savetxt = dispatched("savetxt", async (a: Operand, ...options: [options?: SavetxtOptions]): Promise<string> => {
  const [array, write] = prepared(a, options);
  return write(await array.tolist());
});

/** As `savetxt`, at once. The values must be on the host. */
export const savetxtSync = dispatched("savetxtSync", (a: Operand, ...options: [options?: SavetxtOptions]): string => {
  const [array, write] = prepared(a, options);
  return write(naming("savetxt", () => array.tolistSync()));
});
