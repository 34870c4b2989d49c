// SciPy's signal and ndimage, and conv.
import * as nd from "ndweb";
import { both, each, real } from "./parts.mjs";

/** A denominator or sections whose poles lie inside the unit circle, whatever the small numbers in `x`. */
const stable = (x) => x.multiply(0.3).add([1.5, 0, 0]);
const sections = (x) => nd.concatenate([x.get(":", ":3"), nd.ones([2, 1]), x.get(":", "3:").multiply(0.4)], 1);

export const filters = {
  conv: [
    both((x, w) => nd.conv(x, w, [2, 1], "SAME", { rhs_dilation: [1, 2] }), [2, 2, 5, 4], [3, 2, 2, 2]),
    real((x, w) => nd.conv(x, w, [3], [[2, -1]], { lhs_dilation: [2], feature_group_count: 2 }), [2, 4, 5], [2, 2, 3]),
  ],
  "signal.convolve": [both((x, w) => nd.signal.correlate(x, w, "same"), [3, 4], [2, 2]), real(nd.signal.fftconvolve, [3, 2], [2, 2])],
  "signal.lfilter": [
    real((b, a, x, zi) => nd.signal.lfilter(b, stable(a), x, { zi }), [4], [3], [2, 6], [2, 3]),
    real((b, a, x, zi) => nd.signal.lfilter(b, stable(a), x, { zi }), [2], [3], [1], [2]),
    both((x) => nd.signal.lfilter([1, 2], [1, 0.5], x), [5]),
  ],
  "signal.sosfilt": [real((sos, x, zi) => nd.signal.sosfilt(sections(sos), x, { zi }), [2, 5], [6], [2, 2])],
  "signal.filtfilt": [real((b, a, x) => nd.signal.filtfilt(b, stable(a), x, { padlen: 2 }), [3], [3], [6])],
  "signal.savgol_filter": [real((x) => nd.signal.savgol_filter(x, 5, 2), [7])],
  "signal.resample": [real((x) => [nd.signal.resample(x, 6), nd.signal.hilbert(x)], [4])],
  "signal.welch": [real((x) => nd.signal.welch(x, { nperseg: 4, detrend: "linear" })[1], [9])],
  "fft.dct": [real((x) => [1, 2, 3, 4].map((type) => nd.fft.dct(x, type)), [5])],
  "ndimage.convolve": [real((x, w) => nd.ndimage.convolve(x, w, { mode: "mirror" }), [3, 4], [2, 5])],
  "ndimage.gaussian_filter": [real((x) => nd.ndimage.gaussian_filter(x, 0.8), [3, 4])],
  ...each("ndimage.median_filter ndimage.maximum_filter", (filter) => [real((x) => [filter(x, 3), filter(x, 6)], [4, 5])]),
  "ndimage.map_coordinates": [1, 3].map((order) => real((x, at) => nd.ndimage.map_coordinates(x, at.add(1.05), { order }), [3, 4], [2, 3])),
};
