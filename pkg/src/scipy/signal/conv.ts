// The convolution of neural networks, with the parameters of JAX's `conv_general_dilated`.
import * as nd from "../../numpy.js";
import crate from "../../generated/functions.js";
import type { NDArray } from "../../ndarray.js";
import type { DTypeArgument, Operand } from "../../types.js";
import { ensure } from "../arguments.js";
import { composites } from "../../composite.js";
import { type PerAxis, integer, numbers, oneOf, perAxis, tabulate } from "../ndimage/arguments.js";
import { padded } from "../ndimage/windows.js";
import { along, cut, extended } from "./axis.js";

type Padding = "VALID" | "SAME" | "SAME_LOWER" | readonly (readonly number[])[];

/** For the input, the kernel and the result: the axes in the order `NC...`, `OI...` and `NC...`. */
function ordersOf(layouts: readonly string[] | null, rank: number): number[][] {
  const isText = Array.isArray(layouts) && layouts.length === 3 && layouts.every((own) => typeof own === "string" && own.length === rank);
  ensure(layouts === null || isText, `dimension_numbers must be 3 strings of ${rank} letters`);
  return ["NC", "OI", "NC"].map((first, at) => {
    const order = layouts ? [...first, ...layouts[1].replace(/[OI]/g, "")].map((letter) => layouts[at].indexOf(letter)) : tabulate(rank, Number);
    ensure(order.length === rank && new Set([...order, -1]).size > rank, "dimension_numbers must be like NCHW, OIHW, NCHW");
    return order;
  });
}

/** The array with `gap` zeros between neighbours on its last axis. */
const spread = (x: NDArray, length: number, gap: number): NDArray =>
  cut(extended(x.get("...", null), 0, gap).reshape([...x.shape.slice(0, -1), length * (gap + 1)]), `:${-gap}`);

function convolution(
  lhs: Operand,
  rhs: Operand,
  window_strides: PerAxis,
  padding: Padding,
  lhs_dilation: PerAxis | null = null,
  rhs_dilation: PerAxis | null = null,
  dimension_numbers: readonly string[] | null = null,
  feature_group_count: number = 1,
  batch_group_count: number = 1,
  precision: "default" | "high" | "highest" | null = null,
  preferred_element_type: DTypeArgument | null = null,
): NDArray {
  // Sums always have the dtype's full precision.
  oneOf("precision", precision, [null, "default", "high", "highest"]);
  const operands = [lhs, rhs].map((own) => nd.asarray(own, preferred_element_type));
  const rank = operands[0].ndim;
  ensure(rank >= 2 && operands[1].ndim === rank, "lhs and rhs must have the same number of axes, at least 2");
  const orders = ordersOf(dimension_numbers, rank);
  const [input, kernel] = operands.map((own, at) => own.transpose(orders[at]));
  const [strides, gaps, dilations] = Object.entries({ window_strides, lhs_dilation, rhs_dilation }).map(([name, steps]) =>
    perAxis(name, steps ?? 1, rank - 2).map((step) => integer(name, step, 1)),
  );
  const [[items, channels, ...samples], [outputs, inputs, ...taps]] = [input.shape, kernel.shape];
  const [features, batches] = [integer("feature_group_count", feature_group_count, 1), integer("batch_group_count", batch_group_count, 1)];
  const groups = Math.max(features, batches);
  ensure(channels === inputs * features, `lhs has ${channels} channels, but rhs and feature_group_count make ${inputs * features}`);
  ensure(features * batches === groups && outputs % groups === 0 && items % batches === 0, "one count of groups may be above 1, and must divide its axes");

  let widths: number[][];
  if (typeof padding === "string") {
    const kind = oneOf("padding", padding.toUpperCase(), ["VALID", "SAME", "SAME_LOWER"]);
    ensure(gaps.every((gap) => gap === 1), "with lhs_dilation, padding must be pairs of numbers");
    widths = samples.map((length, axis) => {
      const total = kind === "VALID" ? 0 : Math.max((taps[axis] - 1) * dilations[axis] - ((length - 1) % strides[axis]), 0);
      const before = (total + Number(kind === "SAME_LOWER")) >> 1;
      return [before, total - before];
    });
  } else {
    const flat = numbers(padding as Operand).map((width) => integer("padding", width));
    ensure(flat.length === 2 * samples.length, "padding must have a pair of numbers for each spatial axis");
    widths = samples.map((_, axis) => flat.slice(2 * axis, 2 * axis + 2));
  }

  // The primitive takes the groups first, then the channels, and then the items.
  let x = nd.moveaxis(input.reshape([batches, items / batches, channels, ...samples]), 2, 1);
  gaps.forEach((gap, axis) => {
    if (gap > 1) x = along(x, axis + 3, (own, length) => spread(own, length, gap - 1));
  });
  x = padded(x, [[0, 0], [0, 0], [0, 0], ...widths.map((pair) => pair.map((width) => Math.max(width, 0)))]);
  x = x.get("...", ...widths.map(([before, after]) => `${Math.max(-before, 0)}:${after < 0 ? after : ""}`));
  const sums = crate.correlation(x.reshape([groups, inputs, ...x.shape.slice(2)]), kernel.reshape([groups, outputs / groups, inputs, ...taps]), strides, dilations);
  const [batchAxis, channelAxis, ...rest] = orders[2];
  return nd.moveaxis(sums.reshape([outputs, ...sums.shape.slice(2)]), tabulate(rank, Number), [channelAxis, batchAxis, ...rest]);
}

const functions = composites("", {
  conv: [
    "lhs rhs window_strides padding lhs_dilation rhs_dilation dimension_numbers feature_group_count batch_group_count precision preferred_element_type",
    convolution,
  ],
});

/**
 * `conv(lhs, rhs, window_strides, padding, lhs_dilation=null, rhs_dilation=null, dimension_numbers=null, feature_group_count=1, batch_group_count=1, precision=null, preferred_element_type=null)`
 *
 * JAX's `conv_general_dilated`: slides the kernel `rhs`, by default `[out, in, ...taps]`, over `lhs`, by default `[batch, in, ...samples]`.
 */
export const conv: typeof functions.conv = functions.conv;
