// Says where a text file cannot be read, and guesses why.
import type { Dialect, Rows } from "./cells.js";
import { ValueError } from "./errors.js";
import { realOf, withPoints } from "./numerals.js";

export const quoted = (text: string): string => JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}...` : text);

/** Whether a cell that is no number has numbers in it, which it would be wrong to take for a gap. */
export const hidesNumbers = (cell: string): boolean =>
  /^[-+−(\p{Nd}.．，e,;|'’\s%$€£)]+$/iu.test(cell) && /\p{Nd}/u.test(cell) && /[^-+\d.e]|^[^.]*\.[^.]*$|\d-$/i.test(cell);

export const ENCODING_HINT = 'pass the file\'s encoding, such as "latin1"';

/** The likely causes, each with its remedy. */
function causes(cell: string, rows: Rows, { delimiter, decimal }: Dialect): string[] {
  const other = decimal === "." ? "," : ".";
  const hasOtherPoint = realOf(cell.replace(other, ".")) !== undefined && cell.includes(other);
  const isGrouped = /^[-+]?\d{1,3}([,.'’\s]\d{3})+([,.]\d+)?$/.test(cell);
  const inner = [";", "\t", "|", ",", " "].find((mark) => mark !== delimiter && cell.includes(mark));
  const mayBeDelimiter = inner === " " ? /^[-+\d.e ]+$/i.test(cell) : inner !== "," || rows.count === 1 || !(hasOtherPoint || isGrouped);
  return [
    cell.includes("\ufffd") && ENCODING_HINT,
    inner && mayBeDelimiter && `if cells are separated by ${quoted(inner)}, pass delimiter: ${quoted(inner)}`,
    (hasOtherPoint || (delimiter === "," && /^\d+[;\t]-?\d/.test(cell))) && `if "${other}" is the decimal point, pass decimal: "${other}"`,
    isGrouped && "if digits are grouped in thousands, pass converters",
  ].filter(Boolean) as string[];
}

/** `skip` names the option that skips lines, where the row may be a header. */
export function badCell(rows: Rows, at: number, dialect: Dialect, dtype: string, skip?: string): Error {
  const [cell, line] = [rows.cell(at), rows.lineAt(rows.position)];
  const [hints, isNumber] = [causes(cell, rows, dialect), realOf(withPoints(cell, dialect.decimal)) !== undefined];
  if (hints.length === 0) hints.push(isNumber ? "pass another dtype" : cell ? "pass usecols to leave the column out, or converters" : "genfromtxt fills gaps");
  if (skip && !isNumber && !hidesNumbers(cell)) {
    const header = dialect.hasHeader ? `if this line has the names, pass ${skip}: ${line - 1}` : `if the line is a header or a title, pass ${skip}: ${line}, or names: true`;
    hints.unshift(rows.count === 1 && /\.(csv|tsv|txt|dat)$/i.test(cell) ? "pass the file's contents, not its name" : header);
  }
  const fault = cell ? `${quoted(cell)} is not ${isNumber ? `a value of ${dtype}` : "a number"}` : "it is empty";
  return new ValueError(`line ${line}, cell ${at + 1}: ${fault}; ${hints.join("; ")}`);
}

/** `first` is the position of the row that set the width, unless `usecols` did. `skip` is as above. */
export function raggedRow(rows: Rows, width: number, first: number | undefined, dialect: Dialect, skip?: string): Error {
  const [line, firstLine, isShort] = [rows.lineAt(rows.position), rows.lineAt(first ?? rows.position), rows.count < width];
  const hints = [...causes(rows.cell(0), rows, dialect), "the row may be ragged"];
  if (!isShort && dialect.delimiter === ",") hints.push("a decimal comma needs quotes or another delimiter");
  if (dialect.delimiter === null) hints.push("gaps, and spaces within cells, need a delimiter");
  if (dialect.comments.length > 0) hints.push(`if ${quoted(dialect.comments[0])} is part of a cell, pass comments: null`);
  if (skip) hints.unshift(`if line ${firstLine} is a title, pass ${skip}: ${line - 1}`);
  const fault = isShort ? `${rows.count + 1}: it is missing` : `${width + 1}: ${quoted(rows.cell(width))} is extra`;
  return new ValueError(`line ${line}, cell ${fault}, as ${first === undefined ? "usecols needs" : `line ${firstLine} has`} ${width}; ${hints.join("; ")}`);
}
