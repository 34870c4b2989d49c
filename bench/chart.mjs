// Draws ndweb's speed against the fastest peer as an SVG bar chart on a logarithmic scale.
import { times } from "./format.mjs";
import { PEERS, speedups } from "./report.mjs";
import { ROWS } from "./rows.mjs";

const [WIDTH, TOP, ROW_HEIGHT, BAR_HEIGHT] = [720, 56, 26, 10];
const [LABEL_END, PARITY, PER_DECADE] = [160, 220, 170];
const COLOURS = ["#2563eb", "#d97706"];

const position = (ratio) => Math.round(PARITY + PER_DECADE * Math.log10(ratio));
const text = (x, y, anchor, content, size = 12) =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}" font-size="${size}">${content}</text>`;
const box = (x, y, width, height, fill) =>
  `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${fill}"/>`;

export function chart(runs) {
  const isShown = (row) => ["indexing", "numeric"].includes(ROWS[row].group);
  const rows = Object.keys(ROWS).filter(isShown);
  const bottom = TOP + rows.length * ROW_HEIGHT;
  const grid = [1, 3, 10, 30, 100, 300].flatMap((ratio) => [
    box(position(ratio), TOP - 4, 1, bottom - TOP + 4, ratio === 1 ? "#444" : "#ddd"),
    text(position(ratio), bottom + 14, "middle", `${ratio}x`),
  ]);
  const labels = rows.map((row, at) => text(LABEL_END, TOP + at * ROW_HEIGHT + 14, "end", row));
  const bars = runs.flatMap(({ name, results }, series) => [
    box(PARITY + 200 * series, 30, BAR_HEIGHT, BAR_HEIGHT, COLOURS[series]),
    text(PARITY + 200 * series + 16, 39, "start", name),
    ...speedups(results, PEERS)
      .filter(({ row }) => isShown(row))
      .flatMap(({ row, ratio }) => {
        const [end, y] = [position(ratio), TOP + rows.indexOf(row) * ROW_HEIGHT + series * BAR_HEIGHT];
        return [
          box(Math.min(end, PARITY), y, Math.abs(end - PARITY), BAR_HEIGHT - 1, COLOURS[series]),
          text(Math.max(end, PARITY) + 4, y + 8, "start", times(ratio), 10),
        ];
      }),
  ]);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 24}" font-family="sans-serif">`,
    box(0, 0, WIDTH, bottom + 24, "#fff"),
    text(PARITY, 18, "start", "ndweb's speed as a multiple of the fastest peer's, on the CPU", 14),
    ...grid,
    ...labels,
    ...bars,
    "</svg>\n",
  ].join("\n");
}
