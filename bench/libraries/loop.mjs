// Plain typed-array loops. Each dtype has its own instance of the module, so that the compiler
// sees one type in each loop.
import complex128 from "./complex-loops.mjs";
import float32 from "./real-loops.mjs";
import float64 from "./real-loops.mjs?float64";
import int32 from "./real-loops.mjs?int32";
import uint8 from "./real-loops.mjs?uint8";

export default {
  name: "loop",
  upload: ({ data, shape }) => ({ data: data.slice(), shape }),
  read: (result) => result.data ?? result,
  // The garbage collector frees these.
  free() {},
  operations: (dtype) => ({ float32, float64, int32, uint8, complex128 })[dtype],
};
