// The programs that the playground starts from.

export const EXAMPLES = {
  "Index and pad": `const a = nd.arange(12).reshape(3, 4);
show(a.get("1:", "::-1"));
show(await a.filter(a.greater(8)));
show(nd.pad(a, 14, { mode: "reflect" }));
`,

  "Mandelbrot set": `const re = nd.linspace(-2.2, 0.8, 360, { dtype: "float32" });
const im = nd.linspace(-1, 1, 240, { dtype: "float32" });
const c = re.add(im.get(":", null).multiply({ re: 0, im: 1 }));

const iterate = nd.jit(({ z, count }) => {
  const inside = z.abs().less(2);
  return { z: nd.where(inside, z.multiply(z).add(c), z), count: count.add(inside) };
});
let state = { z: c, count: nd.zeros(c.shape, "int32") };
for (let i = 0; i < 40; i++) state = iterate(state);
show(state.count);
`,

  "Diffraction by FFT": `const x = nd.linspace(-1, 1, 256, { dtype: "float32" });
const aperture = nd.hypot(x, x.get(":", null)).less(0.06).astype("float32");
const field = nd.fft.fftshift(nd.fft.fft2(aperture));
show(field.abs().log1p());
`,

  "Fit a line by grad": `const x = nd.linspace(-1, 1, 50);
const y = x.multiply(3).add(2);
const loss = ({ slope, offset }) => x.multiply(slope).add(offset).subtract(y).square().mean();
const gradient = nd.jit(nd.grad(loss));

let line = { slope: nd.zeros([]), offset: nd.zeros([]) };
for (let i = 0; i < 60; i++) {
  const { slope, offset } = gradient(line);
  line = { slope: line.slope.subtract(slope), offset: line.offset.subtract(offset.divide(2)) };
}
show("slope", line.slope.round(6), "offset", line.offset.round(6));
`,

  "Standing waves": `// The modes of a string are the eigenvectors of its second differences.
const n = 96;
const neighbours = nd.eye(n, { k: 1 }).add(nd.eye(n, { k: -1 }));
const [energies, modes] = nd.linalg.eigh(nd.eye(n).multiply(2).subtract(neighbours));
show(energies.get(":4"));
show(modes.square());
`,
};
