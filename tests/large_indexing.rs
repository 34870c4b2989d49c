//! The indexing kernels on arrays that span many workgroups and passes, against plain loops.

#[macro_use]
mod common;

use common::{Random, array, values};
use ndweb::array::Array;
use ndweb::dtype::DType;
use ndweb::ops::gathering::{Mode, take};
use ndweb::ops::masks::{flatnonzero, place};
use ndweb::ops::scattering::put;
use ndweb::value::{Data, Indices, Target};

const SIZE: usize = 300_007;

fn random_bytes(seed: u64, end: usize) -> (Vec<u8>, Array) {
    let mut random = Random(seed);
    let bytes: Vec<_> = (0..SIZE).map(|_| random.below(end) as u8).collect();
    let dtype = if end == 2 { DType::Bool } else { DType::Uint8 };
    (bytes.clone(), array(&bytes, &[SIZE], dtype))
}

async fn take_and_put_with_repeats() {
    let ((mut target, a), (written, v)) = (random_bytes(1, 256), random_bytes(2, 256));
    let mut random = Random(3);
    let positions: Vec<_> = (0..SIZE).map(|_| random.below(SIZE / 9) as i64).collect();
    let indices = || Indices(array(&positions, &[SIZE], DType::Int64).copy().unwrap());

    let taken = take(&a, indices(), None, Mode::Raise).unwrap();
    put(Target(a.clone()), indices(), Data(v.into()), Mode::Raise).unwrap();

    let expected: Vec<_> = positions.iter().map(|&at| target[at as usize]).collect();
    assert!(values::<u8>(&taken).await == expected);
    positions.iter().zip(written).for_each(|(&at, value)| target[at as usize] = value);
    assert!(values::<u8>(&a).await == target);
}

async fn nonzero_and_place() {
    let ((mut target, a), (set, mask)) = (random_bytes(4, 256), random_bytes(5, 2));
    let positions: Vec<_> = (0..SIZE as i64).filter(|&at| set[at as usize] == 1).collect();
    assert!(values::<i64>(&flatnonzero(&mask).await.unwrap()).await == positions);

    let cycle = [7u8, 8, 9];
    place(Target(a.clone()), &mask, Data(array(&cycle, &[3], DType::Uint8).into())).unwrap();
    positions
        .iter()
        .zip(cycle.iter().cycle())
        .for_each(|(&at, &value)| target[at as usize] = value);
    assert!(values::<u8>(&a).await == target);
}

cpu_test!(
    async fn take_and_put_on_cpu() {
        take_and_put_with_repeats().await
    }
);
gpu_test!(
    async fn take_and_put_on_gpu() {
        take_and_put_with_repeats().await
    }
);
cpu_test!(
    async fn masks_on_cpu() {
        nonzero_and_place().await
    }
);
gpu_test!(
    async fn masks_on_gpu() {
        nonzero_and_place().await
    }
);
