//! Times the GPU kernels through native wgpu, as shares of the device's own copy bandwidth, and
//! `matmul` in GFLOP/s.

use ndweb::api;
use ndweb::array::Array;
use ndweb::error::Result;
use ndweb::runtime::{self, Device, Mode, block_on};
use ndweb::value::Value;
use std::time::{Duration, Instant};

/// Arrays of 256 MiB, far beyond any cache. A software adapter only shows that the rows run.
const SIDE: usize = 8192;
const SOFTWARE_SIDE: usize = 256;
const PRODUCT_SIDES: [usize; 3] = [256, 1024, 4096];
const ROUNDS: usize = 9;
const SHORTEST_BATCH: Duration = Duration::from_millis(50);

fn call(name: &str, arguments: &[Value]) -> Result<Value> {
    api::overload(api::find(name)?, arguments.len())?.bind(arguments.to_vec())?.call()
}

fn array(value: Value) -> Array {
    let Value::Array(array) = value else { panic!("the function gives an array") };
    array
}

/// The median seconds for one repeat, where `batch` does some number of them and waits.
fn median_seconds(mut batch: impl FnMut(usize) -> Result<()>) -> Result<f64> {
    let mut timed = |count: usize| {
        let start = Instant::now();
        batch(count).map(|()| start.elapsed())
    };
    // The first batch compiles.
    timed(1)?;
    let mut count = 1;
    while timed(count)? < SHORTEST_BATCH {
        count *= 2;
    }
    let mut times = (0..ROUNDS).map(|_| timed(count)).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[ROUNDS / 2].as_secs_f64() / count as f64)
}

/// The bytes a second that the driver reads and writes in copying one buffer to another.
fn copy_bandwidth(adapter: &wgpu::Adapter, size: u64) -> Result<f64> {
    let (device, queue) = block_on(adapter.request_device(&Default::default())).expect("a device");
    let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
    let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    let (from, to) = (device.create_buffer(&descriptor), device.create_buffer(&descriptor));
    let seconds = median_seconds(|count| {
        let mut encoder = device.create_command_encoder(&Default::default());
        (0..count).for_each(|_| encoder.copy_buffer_to_buffer(&from, 0, &to, 0, size));
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).expect("the copies end");
        Ok(())
    })?;
    Ok(2.0 * size as f64 / seconds)
}

/// Each row's name, function and arguments, and how many arrays' worth it must read and write.
type Row = (&'static str, &'static str, Vec<Value>, f64);

fn number(value: usize) -> Value {
    Value::from(value as f64)
}

fn resident(value: Value) -> Result<Value> {
    call("NDArray.to_device", &[value, "webgpu".into()])
}

/// Ordinary numbers, from 1 to 2.
fn square(side: usize) -> Result<Value> {
    let flat = call("linspace", &[number(1), number(2), number(side * side)])?;
    let flat = call("astype", &[flat, "float32".into()])?;
    resident(call("reshape", &[flat, Value::List(vec![number(side), number(side)])])?)
}

fn rows(side: usize) -> Result<Vec<Row>> {
    let (x, y) = (square(side)?, square(side)?);
    let scattered = Value::List((0..side).map(|row| number(row * 4099 % side)).collect());
    let indices = resident(call("array", &[scattered, "int32".into()])?)?;
    let transposed = call("transpose", std::slice::from_ref(&x))?;
    Ok(vec![
        ("add", "add", vec![x.clone(), y.clone()], 3.0),
        ("divide", "divide", vec![x.clone(), y], 3.0),
        ("multiply by a scalar", "multiply", vec![x.clone(), number(2)], 2.0),
        ("exp", "exp", vec![x.clone()], 2.0),
        ("sin", "sin", vec![x.clone()], 2.0),
        ("tanh", "tanh", vec![x.clone()], 2.0),
        ("pad", "pad", vec![x.clone(), number(8)], 2.0),
        ("pad reflect", "pad", vec![x.clone(), number(8), "reflect".into()], 2.0),
        ("take rows", "take", vec![x.clone(), indices, number(0)], 2.0),
        ("transposed copy", "copy", vec![transposed], 2.0),
        ("sum", "sum", vec![x.clone()], 1.0),
        ("sum axis 0", "sum", vec![x.clone(), number(0)], 1.0),
        ("sum axis 1", "sum", vec![x.clone(), number(1)], 1.0),
        ("cumsum axis 0", "cumsum", vec![x.clone(), number(0)], 2.0),
        ("cumsum axis 1", "cumsum", vec![x, number(1)], 2.0),
    ])
}

/// Reading one element of the last result waits for them all.
fn repeat(function: &str, arguments: &[Value], count: usize) -> Result<()> {
    (1..count).try_for_each(|_| call(function, arguments).map(drop))?;
    block_on(array(call(function, arguments)?).ravel()?.pick(0, 0)?.read()).map(drop)
}

/// The dispatches of one call, and its seconds.
fn measure(function: &str, arguments: &[Value]) -> Result<(u64, f64)> {
    let seconds = median_seconds(|count| repeat(function, arguments, count))?;
    let before = runtime::stats().gpu.dispatches;
    call(function, arguments)?;
    let dispatches = runtime::stats().gpu.dispatches - before;
    assert!(dispatches > 0, "{function} did not run on the GPU");
    Ok((dispatches, seconds))
}

fn main() -> Result<()> {
    block_on(runtime::init(Mode::Only(Device::WebGpu)))?;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let power_preference = wgpu::PowerPreference::HighPerformance;
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    let adapter = block_on(instance.request_adapter(&options)).expect("an adapter");
    let info = adapter.get_info();
    let is_software = info.device_type == wgpu::DeviceType::Cpu;
    let side = if is_software { SOFTWARE_SIDE } else { SIDE };
    let bytes = 4 * side * side;
    let bandwidth = copy_bandwidth(&adapter, bytes as u64)?;
    let shown = |figure: String| if is_software { "-".into() } else { figure };

    println!("{} through {}, on {side} x {side} float32.", info.name, info.backend);
    match is_software {
        true => println!("It is a software adapter, so no speed is shown.\n"),
        false => println!("It copies at {:.0} GB/s, reads and writes together.\n", bandwidth / 1e9),
    }
    println!("| work | dispatches | ms | share of copy bandwidth |\n|---|--:|--:|--:|");
    for (name, function, arguments, arrays) in rows(side)? {
        let (dispatches, seconds) = measure(function, &arguments)?;
        let ms = shown(format!("{:.3}", 1e3 * seconds));
        let share = shown(format!("{:.0}%", 100.0 * arrays * bytes as f64 / seconds / bandwidth));
        println!("| {name} | {dispatches} | {ms} | {share} |");
    }
    println!("\n| matmul | dispatches | ms | GFLOP/s |\n|---|--:|--:|--:|");
    for side in PRODUCT_SIDES.into_iter().filter(|&order| order <= side) {
        let (dispatches, seconds) = measure("matmul", &[square(side)?, square(side)?])?;
        let ms = shown(format!("{:.3}", 1e3 * seconds));
        let rate = shown(format!("{:.0}", 2e-9 * (side as f64).powi(3) / seconds));
        println!("| {side} x {side} | {dispatches} | {ms} | {rate} |");
    }
    Ok(())
}
