//! Every scalar operation and cast that has a GPU kernel, against the CPU.
#![cfg(any(target_arch = "wasm32", feature = "native-gpu"))]

#[macro_use]
mod common;
mod gpu_scalar {
    pub mod accuracy;
    pub mod samples;
}

use common::{array, dispatches, values};
use gpu_scalar::accuracy;
use gpu_scalar::samples::{Column, operands};
use ndweb::array::{Array, Operand, map};
use ndweb::dtype::{DType, Kind, OperandType};
use ndweb::error::Result;
use ndweb::runtime::Device;
use ndweb::scalar::{Op, Signature, wgsl};

const MILLION: usize = 1_000_000;

/// The signatures that operands of any dtypes resolve to, each once.
fn signatures() -> Vec<Signature> {
    let mut all = Vec::new();
    for op in Op::ALL {
        let start = all.len();
        for (a, b) in DType::ALL.into_iter().flat_map(|a| DType::ALL.map(|b| (a, b))) {
            let signature = op.resolve(&[a, b, b].map(OperandType::Strong)[..op.arity()]);
            all.extend(signature.ok().filter(|signature| !all[start..].contains(signature)));
        }
    }
    all
}

async fn compute(
    device: Device,
    columns: &[Column],
    function: &impl Fn(&[Array]) -> Result<Array>,
) -> Result<Column> {
    let upload =
        |column: &Column| array(&column.bytes, &[column.count()], column.dtype).to_device(device);
    let arrays = columns.iter().map(upload).collect::<Result<Vec<_>>>()?;
    let before = dispatches();
    let result = function(&arrays)?;
    let bytes = values(&result).await;
    assert_eq!(result.device(), device);
    assert_eq!(dispatches() > before, device == Device::WebGpu);
    Ok(Column { dtype: result.dtype(), bytes })
}

/// Describes the worst element, if it is beyond `bound`. `error` judges those whose bits differ.
async fn compare(
    columns: &[Column],
    function: impl Fn(&[Array]) -> Result<Array>,
    bound: f64,
    error: impl Fn([&Column; 2], usize) -> f64,
) -> Option<String> {
    let gpu = compute(Device::WebGpu, columns, &function).await.expect("a result on the GPU");
    let cpu = compute(Device::Cpu, columns, &function).await.expect("a result on the CPU");
    if gpu.bytes == cpu.bytes {
        return None;
    }
    let differing = (0..cpu.count()).filter(|&index| gpu.element(index) != cpu.element(index));
    let errors = differing.map(|index| (error([&gpu, &cpu], index), index));
    let (worst, index) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|e| e.0 > bound)?;
    let show = |column: &Column| format!("{} {:02x?}", column.value(index), column.element(index));
    let (inputs, got, wanted) =
        (columns.iter().map(show).collect::<Vec<_>>(), show(&gpu), show(&cpu));
    Some(format!("{} gives {got}, not {wanted}: {worst} ULP, {bound} allowed", inputs.join(", ")))
}

async fn check_operations(random: usize, is_wanted: impl Fn(Op, DType) -> bool) {
    let mut wanted = signatures();
    wanted.retain(|&signature| {
        is_wanted(signature.op, signature.inputs[2]) && wgsl::supports(signature)
    });
    assert!(!wanted.is_empty());
    let mut failures = Vec::new();
    for signature in wanted {
        let Signature { op, inputs, .. } = signature;
        let mut columns = operands(&inputs[..op.arity()], random);
        if op == Op::Power && inputs[1].kind() == Kind::Signed {
            // A negative exponent is an error.
            let exponents = columns[1].bytes.chunks_mut(inputs[1].width());
            exponents.for_each(|bytes| bytes[bytes.len() - 1] &= 0x7f);
        }
        let apply =
            |arrays: &[Array]| map(op, &arrays.iter().map(Operand::from).collect::<Vec<_>>(), None);
        let error = |results: [&Column; 2], index| accuracy::error(op, &columns, results, index);
        let failure = compare(&columns, apply, accuracy::bound(signature), error).await;
        failures.extend(failure.map(|text| format!("{} of {}: {text}", op.name(), inputs[2])));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

async fn check_casts(random: usize, is_wanted: impl Fn(DType, DType) -> bool) {
    let mut failures = Vec::new();
    for from in DType::ALL {
        let mut columns = None;
        for to in DType::ALL.into_iter().filter(|&to| to != from && is_wanted(from, to)) {
            let columns = columns.get_or_insert_with(|| operands(&[from], random));
            let failure = compare(columns, |x| x[0].cast(to), 0.0, |_, _| f64::INFINITY).await;
            failures.extend(failure.map(|text| format!("{from} to {to}: {text}")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn is_arithmetic(op: Op) -> bool {
    matches!(op, Op::Add | Op::Subtract | Op::Multiply | Op::Divide)
}

cpu_test!(
    async fn only_special_functions_of_double_precision_lack_a_kernel() {
        use Op::*;
        for signature @ Signature { op, inputs: [.., dtype], .. } in signatures() {
            let is_special = matches!(op, Gamma | Gammaln | Digamma | Erf | Erfc | BesselI)
                || matches!(op, Logit | Erfinv | Ndtr | Ndtri);
            let needs_double = dtype.real() == DType::Float64 || op == Ndtr && dtype.is_complex();
            let has_kernel = !(is_special && needs_double);
            assert_eq!(wgsl::supports(signature), has_kernel, "{signature:?}");
        }
    }
);

gpu_test!(
    async fn booleans_and_integers_are_exact() {
        check_operations(2_000, |_, dtype| !dtype.is_inexact()).await;
    }
);

gpu_test!(
    async fn floats_keep_their_bounds() {
        check_operations(20_000, |_, dtype| dtype.kind() == Kind::Float).await;
    }
);

gpu_test!(
    async fn complex_numbers_keep_their_bounds() {
        check_operations(20_000, |_, dtype| dtype.is_complex()).await;
    }
);

gpu_test!(
    async fn casts_are_exact() {
        check_casts(5_000, |_, _| true).await;
    }
);

gpu_test!(
    async fn float64_arithmetic_is_exact_on_a_million_values() {
        let is_wanted =
            |op, dtype| dtype == DType::Float64 && (is_arithmetic(op) || op == Op::Sqrt);
        check_operations(MILLION, is_wanted).await;
    }
);

gpu_test!(
    async fn float64_casts_are_exact_on_a_million_values() {
        check_casts(MILLION, |from, to| from == DType::Float64 || to == DType::Float64).await;
    }
);
