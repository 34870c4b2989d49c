// Derivatives through factorisations: against JAX, and where values coincide.
import { testOnBoth, testOnCpu } from "../support/devices.mjs";

testOnBoth("derivatives through factors are JAX's", async (nd, expect, device) => {
  const folder = device === "cpu" ? "." : "/tests/gradients";
  const tables = await (await import(`${folder}/fixtures.mjs`)).readFixture("factors.json");
  const { linalg, matmul } = nd;
  const adjoint = (x) => nd.conj(nd.swapaxes(x, -1, -2));
  const gram = (x) => matmul(adjoint(x), x);
  const scaled = (columns, factors) => columns.multiply(nd.expand_dims(factors, -2));
  const results = {
    eigh: (x) => {
      const [w, v] = linalg.eigh(gram(x));
      return matmul(scaled(v, nd.sin(w)), adjoint(v));
    },
    eigvalsh: (x) => linalg.eigvalsh(gram(x)),
    cholesky: (x) => linalg.cholesky(gram(x)),
    qr: (x) => nd.concatenate(linalg.qr(x), -2),
    svd: (x) => {
      const [u, s, vh] = linalg.svd(x, false);
      return matmul(scaled(u, nd.cos(s)), vh);
    },
    svdvals: linalg.svdvals,
    pinv: linalg.pinv,
    lstsq: (x) => linalg.lstsq(x.get(0), x.get(1))[0],
    det: (x) => linalg.det(x.get(":", ":2")),
  };
  const weighted = (x) => {
    const squares = nd.square(nd.abs(x)).ravel();
    return squares.multiply(nd.arange(1, x.size + 1).astype(squares.dtype)).mean();
  };
  // Shaders are slow to compile, so the GPU takes some of the first derivatives, in float32.
  const dtypes = device === "cpu" ? ["float32", "float64", "complex64", "complex128"] : ["float32"];
  for (const dtype of dtypes) {
    const isComplex = dtype.startsWith("complex");
    const { point, direction, expected } = tables[isComplex ? "complex" : "real"];
    const array = ([re, im]) =>
      nd.array(isComplex ? re.map((re, at) => ({ re, im: im[at] })) : re, dtype).reshape([2, 3, 2]);
    const [x, along] = [point, direction].map(array);
    const tolerance = /32|x64/.test(dtype) ? 1e-4 : 1e-10;
    for (const [name, result] of Object.entries(results)) {
      if (device !== "cpu" && !["eigh", "cholesky"].includes(name)) continue;
      const gradient = nd.grad((x) => weighted(result(x)));
      const curvature = nd.grad((x) => nd.real(gradient(x).multiply(along)).sum());
      const derivatives = device === "cpu" ? [gradient, curvature] : [gradient];
      for (const [order, found] of derivatives.map((own) => own(x)).entries()) {
        const wanted = array(expected[name][order]);
        const error = await nd.abs(found.subtract(wanted)).max().divide(nd.abs(wanted).max()).item();
        expect(error < tolerance, true, `${name} of ${dtype}, order ${order + 1}: ${error}`);
      }
    }
  }
});

testOnCpu("where values coincide, a derivative is true or NaN", async (nd, expect) => {
  const { linalg, matmul } = nd;
  const seeded = (seed) => nd.random.default_rng(seed).normal({ size: [4, 4] });
  const [turn, other] = [1, 2].map((seed) => linalg.qr(seeded(seed))[0]);
  const symmetric = (x) => x.add(x.T).divide(2);
  const squared = (x) => nd.square(x).sum();
  // Each gives one function twice: through factors, and without them.
  const pairs = {
    eigh: [
      (x) => {
        const [w, v] = linalg.eigh(symmetric(x));
        return matmul(v.multiply(nd.square(w)), v.T);
      },
      (x) => matmul(symmetric(x), symmetric(x)),
    ],
    eigvalsh: [(x) => squared(linalg.eigvalsh(symmetric(x))), (x) => squared(symmetric(x))],
    svd: [
      (x) => {
        const [u, s, vh] = linalg.svd(x);
        return matmul(u.multiply(s), vh);
      },
      (x) => x,
    ],
    "tall svd": [
      (x) => {
        const [u, s, vh] = linalg.svd(x.get(":", ":3"), false);
        return matmul(u.multiply(s), vh);
      },
      (x) => x.get(":", ":3"),
    ],
    svdvals: [(x) => squared(linalg.svdvals(x)), squared],
    qr: [(x) => matmul(...linalg.qr(x)), (x) => x],
    "complete qr": [(x) => matmul(...linalg.qr(x.get(":", ":2"), "complete")), (x) => x.get(":", ":2")],
  };
  const spectra = [
    [1, 1, 2, 3],
    [2, 2, 2, 2],
    [0, 0, 1, 2],
    [0, 1, 2, 3],
    [-1, 1, 2, 3],
    [0, 0, 0, 0],
  ];
  for (const dtype of ["float32", "float64"]) {
    const along = seeded(3).astype(dtype);
    const diagonals = spectra.map((values) => nd.diag(values));
    const points = diagonals.flatMap((d) => [d, ...[turn, other].map((q) => matmul(matmul(turn, d), q.T))]);
    for (const [name, pair] of Object.entries(pairs)) {
      const derivatives = pair.map((fn) => {
        const loss = (x) => nd.sin(fn(x).multiply(0.3).add(1)).sum();
        const gradient = nd.grad(loss);
        return nd.jit((x) => {
          const curvature = nd.grad((x) => gradient(x).multiply(along).sum());
          const slope = nd.broadcast_to(nd.jvp(loss, [x], [along])[1], [4, 4]);
          return nd.stack([slope, curvature(x), ...nd.jvp(gradient, [x], [along])]);
        });
      });
      for (const point of points) {
        const [found, wanted] = derivatives.map((both) => both(point.astype(dtype)));
        const isFine = nd.isnan(found).logical_or(nd.isclose(found, wanted, 1e-3, 1e-3));
        expect(isFine.all().itemSync(), true, `${name} of ${dtype} at ${point}: ${found}`);
      }
    }
  }
});

testOnBoth("equal values that a loss does not tell apart do no harm", async (nd, expect, device) => {
  const { linalg, matmul } = nd;
  const matrix = (rows) => nd.array(rows, "float32");
  const rounded = async (x) => (await x.ravel().tolist()).map((v) => Math.round(v * 1e4) / 1e4 + 0);
  const diagonal = (...values) => nd.diag(matrix(values));

  // The lowest vector turns by -1/2 for each unit that couples it to another.
  const lowest = (x) => {
    const vector = linalg.eigh(x)[1].get(":", 0);
    return vector.get(0).multiply(vector.get(1));
  };
  expect(await rounded(nd.grad(lowest)(diagonal(0, 2, 2))), [0, 0, 0, -0.5, 0, 0, 0, 0, 0]);
  if (device !== "cpu") return;

  const leading = (x) => {
    const vector = linalg.svd(x)[0].get(":", 0);
    return vector.get(0).multiply(vector.get(1));
  };
  expect(await rounded(nd.grad(leading)(diagonal(2, 0, 0))), [0, 0, 0, 0.5, 0, 0, 0, 0, 0]);

  const thin = (side) => (x) => linalg.svd(x, false)[side].get(0, 0).multiply(linalg.svd(x, false)[side].get(...(side ? [0, 1] : [1, 0])));
  const tall = matrix([[2, 0], [0, 0], [0, 0]]);
  expect(await rounded(nd.grad(thin(0))(tall)), [0, 0, 0.5, 0, 0, 0]);
  expect(await rounded(nd.grad(thin(2))(tall.T)), [0, 0.5, 0, 0, 0, 0]);

  const traceOf = (fn) => nd.grad((x) => nd.trace(fn(x)));
  expect(await rounded(traceOf(linalg.pinv)(diagonal(2, 2))), [-0.25, 0, 0, -0.25]);
  expect(await rounded(traceOf(linalg.pinv)(diagonal(2, 2, 0)).get(":2", ":2")), [-0.25, 0, 0, -0.25]);
  const solved = (x) => linalg.lstsq(x, nd.eye(2).astype("float32"))[0];
  expect(await rounded(traceOf(solved)(diagonal(2, 2))), [-0.25, 0, 0, -0.25]);
  const product = (x) => matmul(...linalg.qr(x, "complete"));
  expect(await rounded(traceOf(product)(nd.eye(3, 1).astype("float32"))), [1, 0, 0]);
});

testOnCpu("det has its second derivatives at any rank", async (nd, expect) => {
  const along = nd.array([1, -2, 0.5, 3, 1, -1, 2, 0, 4], "float32").reshape([3, 3]);
  const tripleProduct = (x) => nd.cross(x.get(0), x.get(1)).multiply(x.get(2)).sum();
  const [found, wanted] = [nd.linalg.det, tripleProduct].map((fn) =>
    nd.jit(nd.grad((x) => nd.grad(fn)(x).multiply(along).sum())),
  );
  const points = [
    [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9],
    [1, 2, 3, 2, 4, 6, 3, 6, 9],
    [0.1, 0.2, 0.3, 0.3, 0.6, 0.9, 0.7, 1.4, 2.1],
    [1, 0, 0, 0, 1, 0, 0, 0, 1],
    [1, 0, 0, 0, 0, 0, 0, 0, 0],
    [0, 0, 0, 0, 0, 0, 0, 0, 0],
    [1e3, 2e3, 0, 1, 2, 0, 0, 0, 1],
  ];
  for (const point of points) {
    for (const dtype of ["float32", "float64"]) {
      const x = nd.array(point, dtype).reshape([3, 3]);
      expect(await nd.allclose(found(x), wanted(x), 1e-5, 1e-5), true, `${dtype} at ${point}`);
    }
  }
});

testOnCpu("the slope of pinv is right wherever it is representable", (nd, expect) => {
  for (const [dtype, value] of [["float32", 1e16], ["float32", 1e-15], ["float64", 1e120], ["float64", 1e-120]]) {
    const slope = nd.grad((x) => nd.linalg.pinv(x).sum())(nd.array([[value]], dtype)).itemSync();
    expect(Math.abs(slope * value * value + 1) < 1e-6, true, `${slope} at ${value}`);
  }
});

testOnCpu("derivatives through factors scale with the matrix", async (nd, expect) => {
  const { linalg, matmul } = nd;
  const squared = (x) => nd.square(nd.abs(x));
  // Each with the power of the scale that its result follows.
  const ways = [
    [(x) => squared(linalg.eigh(x)[1]), 0],
    [(x, [w, v] = linalg.eigh(x)) => matmul(v.multiply(w), v.T), 1],
    [(x, [w, v] = linalg.eig(x)) => squared(v).multiply(nd.abs(w)), 1],
    [(x, [u, s, vh] = linalg.svd(x)) => squared(u).multiply(s).add(matmul(u.multiply(s), vh)), 1],
    [(x) => linalg.qr(x)[0], 0],
    [linalg.pinv, -1],
    [(x) => linalg.lstsq(x, nd.ones([3], x.dtype))[0], -1],
    [linalg.det, 3],
  ];
  const point = nd.random.default_rng(1).normal({ size: [3, 3] });
  for (const [dtype, exponent] of [["float32", 40], ["float64", 330]]) {
    for (const [way, power] of ways) {
      for (const mode of [nd.grad, nd.jacfwd]) {
        const slopes = nd.jit(mode((x) => way(x).multiply(point.astype(dtype)).sum()));
        const at = (scale) => slopes(point.multiply(scale).astype(dtype)).divide(scale ** (power - 1));
        for (const scale of [2 ** -exponent, 2 ** exponent]) expect(await nd.allclose(at(scale), at(1), 1e-4, 1e-5), true, `${way} at ${scale}`);
      }
    }
  }
});

testOnCpu("where tiny values are equal to the loss, its gradient is true or NaN", async (nd, expect) => {
  const { matrix, weights, gradients } = (await (await import("./fixtures.mjs")).readFixture("factors.json")).exponential;
  const gradient = nd.jit(nd.grad((x) => {
    const [w, v] = nd.linalg.eigh(x.add(x.T).divide(2));
    return nd.matmul(v.multiply(nd.exp(w)), v.T).multiply(nd.array(weights, x.dtype)).sum();
  }));
  for (const [dtype, least] of [["float32", 1e-4], ["float64", 1e-10]]) {
    for (const [scale, wanted] of gradients) {
      const error = nd.abs(gradient(nd.multiply(matrix, scale).astype(dtype)).ravel().subtract(wanted)).max().itemSync();
      expect(error < 0.02 || (scale < least && Number.isNaN(error)), true, `${error} for ${dtype} at ${scale}`);
    }
  }
});
