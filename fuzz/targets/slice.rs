//! Any text as a key. What it selects must be evenly spaced elements of the array.
#![no_main]

use ndweb::value::Value;
use ndweb_fuzz::call;

libfuzzer_sys::fuzz_target!(|input: (u8, &str)| {
    let (length, key) = (f64::from(input.0), input.1);
    let array = call("arange", vec![length.into()]).expect("the array is small");
    let Some(Value::Array(view)) = call("NDArray.get", vec![array, key.into()]) else { return };
    let values = view.read_now().expect("a view can be read");
    let values: Vec<f64> = values.scalars().map(|value| value.real()).collect();
    assert!(values.iter().all(|value| (0.0..length).contains(value)));
    assert!(values.windows(3).all(|run| run[1] - run[0] == run[2] - run[1]));
});
