//! Any text as subscripts, on up to three arrays of ones. Every result counts the same terms.
#![no_main]

use ndweb::value::Value;
use ndweb_fuzz::call;

libfuzzer_sys::fuzz_target!(|input: ([u8; 3], u8, &str)| {
    let (ranks, count, subscripts) = input;
    let ones = |rank: &u8| call("ones", vec![vec![2.0; usize::from(rank % 4)].into()]);
    let operands = ranks[..usize::from(count % 4)].iter().filter_map(ones);
    let arguments = [subscripts.into()].into_iter().chain(operands).collect();
    let Some(Value::Array(result)) = call("einsum", arguments) else { return };
    let values = result.read_now().expect("a result can be read");
    let values: Vec<f64> = values.scalars().map(|value| value.real()).collect();
    assert!(values.iter().all(|&value| value == values[0] && value >= 1.0));
});
