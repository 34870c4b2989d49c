//! The `ArgExtremum` routine. A new record is rare, so SIMD comparisons skip the runs of elements
//! that hold none, and only the others are looked at one by one.

use super::{Bytes, Input, Output, mask};
use crate::dtype::DType;
use crate::error::Result;
use crate::scalar::Op;
use crate::typed::cast_slice_mut;
use crate::vector::Ordered;

const RUN: usize = 16;

pub fn arg_extremum(op: Op, input: &Input, output: &mut Output) -> Result<()> {
    if let (DType::Bool, &[_, length, 1]) = (input.dtype, &input.layout.shape[..]) {
        for (position, line) in
            output.elements_mut().iter_mut().zip(input.elements().chunks(length))
        {
            *position = mask::find(line, u8::from(op == Op::Maximum)).unwrap_or(0) as i64;
        }
        return Ok(());
    }
    let mut records = Bytes::new(input.layout.shape[2], input.dtype.width())?;
    let search = match input.dtype {
        DType::Int32 => search::<i32>,
        DType::Int64 => search::<i64>,
        DType::Float32 => search::<f32>,
        DType::Float64 => search::<f64>,
        _ => search::<u8>,
    };
    search(op == Op::Maximum, input, &mut records, output.elements_mut());
    Ok(())
}

#[cfg_attr(not(debug_assertions), track_caller)]
fn search<T: Ordered>(greatest: bool, input: &Input, records: &mut [u8], positions: &mut [i64]) {
    let (length, inner) = (input.layout.shape[1], input.layout.shape[2]);
    let blocks = input.elements::<T>().chunks_exact(length * inner);
    for (block, positions) in blocks.zip(positions.chunks_exact_mut(inner)) {
        if inner == 1 {
            positions[0] = along_line(greatest, block) as i64;
        } else {
            down_columns(greatest, block, &mut cast_slice_mut(records)[..inner], positions);
        }
    }
}

/// NaN beats every number, and nothing beats NaN.
#[inline(always)]
fn beats<T: Ordered>(greatest: bool, value: T, record: T) -> bool {
    let holds = if greatest { value <= record } else { record <= value };
    !holds && record.partial_cmp(&record).is_some()
}

/// True only if the values are a whole run, and none beats its record.
#[inline(always)]
fn records_hold<T: Ordered>(greatest: bool, values: &[T], records: &[T]) -> bool {
    let (Some(values), Some(records)) = (values.first_chunk(), records.first_chunk()) else {
        return false;
    };
    let (low, high) = if greatest { (values, records) } else { (records, values) };
    T::all_ordered(low, high)
}

fn along_line<T: Ordered>(greatest: bool, line: &[T]) -> usize {
    let (mut record, mut position, mut start) = (line[0], 0, 0);
    while start < line.len() {
        let end = line.len().min(start + RUN);
        for (offset, &value) in line[start..end].iter().enumerate() {
            if beats(greatest, value, record) {
                (record, position) = (value, start + offset);
            }
        }
        start = end;
        if start < line.len() {
            let records = [record; RUN];
            while records_hold(greatest, &line[start..], &records) {
                start += RUN;
            }
        }
    }
    position
}

fn down_columns<T: Ordered>(greatest: bool, block: &[T], records: &mut [T], positions: &mut [i64]) {
    let inner = records.len();
    records.copy_from_slice(&block[..inner]);
    positions.fill(0);
    for (position, row) in block.chunks_exact(inner).enumerate() {
        let mut start = 0;
        while start < inner {
            if !records_hold(greatest, &row[start..], &records[start..]) {
                for column in start..inner.min(start + RUN) {
                    if beats(greatest, row[column], records[column]) {
                        (records[column], positions[column]) = (row[column], position as i64);
                    }
                }
            }
            start += RUN;
        }
    }
}
