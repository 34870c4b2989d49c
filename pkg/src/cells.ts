// The rows and cells of a text file.
import { nearestFloat } from "./decimals.js";
import { MemoryError, ValueError } from "./errors.js";
import { splitCells } from "./wasm/ndweb.js";

/** How a file is written. */
export interface Dialect {
  /** Null for runs of blanks. A number or a list gives the widths of the cells. */
  delimiter: string | number | readonly number[] | null;
  comments: readonly string[];
  quotechar: string;
  decimal: string;
  /** Whether the first row has the names of the columns. */
  hasHeader: boolean;
}

// What the crate puts after a cell, and after the last of a row.
const CELL_END = "\x1f";
const ROW_END = "\x1e";
const MOST_CELLS = 2 ** 22;
const SPACE = 0x20;
const PLUS = 0x2b;
const MINUS = 0x2d;
const ZERO = 0x30;

const isDigit = (code: number): boolean => code >= ZERO && code <= ZERO + 9;

/** A spreadsheet's errors, such as #N/A or #WERT!, are cells and not comments. A comment such as #NOTE! goes on in words. */
export const FAILED_FORMULA = "#(?:N/[AD]|NV\\b|[¡¿]?[A-ZÀ-Ü][A-ZÀ-Ü/0]+[!?](?! +[A-Za-z]))";

const escaped = (text: string): string => text.replace(/\W/g, "\\$&");

function withoutComments(text: string, { comments, quotechar, hasHeader }: Dialect, delimiter: string): string {
  if (!comments.some((comment) => text.includes(comment))) return text;
  const [start, quote] = [`(?!${FAILED_FORMULA})(?:${comments.map(escaped).join("|")})`, escaped(quotechar)];
  // The names may be in a comment, as `savetxt` writes a header.
  const named = hasHeader ? text.replace(RegExp(`^(\\s*)${start}`), "$1") : text;
  const quoted = quote ? `(?<![^\n ${escaped(delimiter)}])(?:${quote}[^${quote}]*${quote})+` : "(?!)";
  return named.replace(RegExp(`(${quoted})|${start}[^\n]*`, "g"), "$1");
}

function cut(line: string, widths: number | readonly number[]): string {
  const cells = [];
  for (let at = 0, width; (width = typeof widths === "number" ? at < line.length && widths : widths[cells.length]); at += width) {
    cells.push(line.slice(at, at + width));
  }
  return cells.join(CELL_END);
}

/** A cursor over the rows that hold anything. */
export class Rows {
  /** The number of cells in the row, and that number less the empty ones at its end. */
  count = 0;
  filled = 0;
  /** The value of each cell that is a plain numeral, and NaN for the others. */
  readonly numbers: number[] = [];
  /** Where each cell starts, and then the next row. */
  readonly #starts = [0];
  #end = 0;
  readonly #text: string;
  /** The text up to here has been through the crate. In the rest, the delimiter and line feeds end the cells. */
  readonly #splitLength: number;
  readonly #delimiter: number;
  readonly #dialect: Dialect;
  readonly #skipped: number;

  constructor(file: string, skipped: number, dialect: Dialect) {
    const { delimiter, quotechar } = dialect;
    if ([CELL_END, ROW_END, "\0"].some((letter) => file.includes(letter))) {
      throw new ValueError('the file has control characters: save a workbook as CSV, and for UTF-16 pass encoding: "utf-16"');
    }
    let text = file.includes("\r") ? file.replace(/\r\n?/g, "\n") : file;
    if (!text.endsWith("\n")) text += "\n";
    let start = +text.startsWith("\ufeff");
    for (let line = 0; line < skipped && start < text.length; line++) start = text.indexOf("\n", start) + 1;
    const given = delimiter ?? " ";
    const isByte = typeof given === "string" && /^(?![-+\de])[\t -~]$/i.test(given);
    text = text.slice(start);
    if (delimiter === null) text = text.replaceAll("\t", " ");
    text = withoutComments(text, dialect, typeof given === "string" ? given : "");
    if (!isByte) text = typeof given === "string" ? text.replaceAll(given, CELL_END) : text.replace(/[^\n]+/g, (line) => cut(line, given));
    this.#delimiter = (isByte ? given : CELL_END).charCodeAt(0);
    // The lines after the last quote need no parser, which spares most files three copies.
    const quoted = quotechar && text.includes(quotechar) ? text.indexOf("\n", text.lastIndexOf(quotechar)) + 1 : 0;
    const split = quoted ? new TextDecoder().decode(splitCells([new TextEncoder().encode(text.slice(0, quoted))], this.#delimiter, quotechar.charCodeAt(0))) : "";
    const isOpen = quoted > 0 && !split.endsWith(ROW_END);
    [this.#text, this.#splitLength, this.#dialect, this.#skipped] = [isOpen ? split : split + text.slice(quoted), split.length, dialect, skipped];
  }

  /** Where the row is, for `lineAt`. */
  get position(): number {
    return this.#starts[0];
  }

  /** The number of a line, counted from 1 as an editor does. */
  lineAt(position: number): number {
    let line = this.#skipped + 1;
    for (let at = 0; at < position; at++) if (this.#text[at] === ROW_END || this.#text[at] === "\n") line++;
    return line;
  }

  /** A cell without the blanks around it. */
  cell(at: number): string {
    return this.#text.slice(this.#starts[at], this.#starts[at + 1] - 1).trim();
  }

  rewind(): void {
    this.#end = 0;
  }

  /** Moves to the next row, if there is one. */
  next(): boolean {
    while (this.#end < this.#text.length) {
      this.#scan();
      let filled = this.count;
      while (filled > 0 && Number.isNaN(this.numbers[filled - 1]) && !this.cell(filled - 1)) filled--;
      // Blanks at the end of a line do not separate another cell.
      if ((this.#dialect.delimiter ?? " ") === " ") this.count = filled;
      if ((this.filled = filled) > 0) return true;
    }
    return false;
  }

  /** Finds the cells of a row, and reads the plain numerals among them in the same pass. */
  #scan(): void {
    const text = this.#text;
    const starts = this.#starts;
    const numbers = this.numbers;
    const point = this.#dialect.decimal.charCodeAt(0);
    let at = (starts[0] = this.#end);
    const isSplit = at < this.#splitLength;
    const cellEnd = isSplit ? 0x1f : this.#delimiter;
    const rowEnd = isSplit ? 0x1e : 0x0a;
    let count = 0;
    for (let code = 0; code !== rowEnd; starts[++count] = at) {
      do code = text.charCodeAt(at++);
      while (code === SPACE);
      const sign = code === MINUS ? -1 : 1;
      if (sign < 0) code = text.charCodeAt(at++);
      const first = at;
      let high = 0;
      let low = 0;
      let extra = 0;
      let pointAt = 0;
      for (; ; code = text.charCodeAt(at++)) {
        if (!isDigit(code)) {
          if (code !== point || code === cellEnd || pointAt > 0) break;
          pointAt = at;
        } else if (high < 1e14) {
          high = high * 10 + (code - ZERO);
        } else {
          low = low * 10 + (code - ZERO);
          extra++;
        }
      }
      let isNumeral = at - first > (pointAt > 0 ? 1 : 0);
      let exponent = pointAt > 0 ? pointAt + 1 - at : 0;
      if (code === 0x65 || code === 0x45) {
        code = text.charCodeAt(at++);
        const step = code === MINUS ? -1 : 1;
        if (step < 0 || code === PLUS) code = text.charCodeAt(at++);
        isNumeral &&= isDigit(code);
        let written = 0;
        for (; isDigit(code); code = text.charCodeAt(at++)) written = written * 10 + (code - ZERO);
        exponent += step * written;
      }
      numbers[count] = isNumeral && (code === cellEnd || code === rowEnd) ? sign * nearestFloat(high, low, extra, exponent) : NaN;
      while (code !== cellEnd && code !== rowEnd) {
        if (at >= text.length) throw new ValueError(`line ${this.lineAt(starts[count])}, cell ${count + 1}: a quote is never closed; see quotechar`);
        code = text.charCodeAt(at++);
      }
      if (count >= MOST_CELLS) throw new MemoryError(`a row exceeds the limit of ${MOST_CELLS} cells`);
    }
    this.count = count;
    this.#end = at;
  }
}
