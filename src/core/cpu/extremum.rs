//! The `ArgExtremum` routine. A new record is rare, so SIMD comparisons skip the runs of elements
//! that hold none, and only the others are looked at one by one.

use super::{Bytes, Input, Output, mask};
use crate::dtype::DType;
use crate::error::Result;
use crate::scalar::Op;
use crate::typed::{cast_slice, cast_slice_mut};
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
    let (length, inner, width) =
        (input.layout.shape[1], input.layout.shape[2], input.dtype.width());
    let mut records = Bytes::new(inner, width)?;
    let search = match input.dtype {
        DType::Int32 => search::<i32>,
        DType::Int64 => search::<i64>,
        DType::Float32 => search::<f32>,
        DType::Float64 => search::<f64>,
        _ => search::<u8>,
    };
    let (all, positions) = (input.elements(), output.elements_mut());
    if inner == 1 {
        search(op == Op::Maximum, all, Direction::Lines(length), positions);
        return Ok(());
    }
    for (block, positions) in all.chunks(length * inner * width).zip(positions.chunks_mut(inner)) {
        let records = &mut records[..inner * width];
        records.copy_from_slice(&block[..inner * width]);
        positions.fill(0);
        search(op == Op::Maximum, block, Direction::Columns(records), positions);
    }
    Ok(())
}

/// What a block is searched along.
enum Direction<'a> {
    /// Lines of this length.
    Lines(usize),
    /// Columns, whose records start as the first row.
    Columns(&'a mut [u8]),
}

fn search<T: Ordered>(greatest: bool, block: &[u8], direction: Direction, positions: &mut [i64]) {
    let mut values = cast_slice::<u8, T>(block);
    match direction {
        Direction::Lines(length) => {
            for position in positions {
                let Some(line) = values.split_off(..length) else { break };
                *position = along_line(greatest, line) as i64;
            }
        }
        Direction::Columns(records) => {
            down_columns(greatest, values, cast_slice_mut(records), positions)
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

fn down_columns<T: Ordered>(
    greatest: bool,
    mut rest: &[T],
    records: &mut [T],
    positions: &mut [i64],
) {
    let (inner, mut position) = (records.len().min(positions.len()), 0);
    while let Some(row) = rest.split_off(..inner) {
        let mut column = 0;
        while column < inner {
            if column % RUN == 0 && records_hold(greatest, &row[column..], &records[column..]) {
                column += RUN;
                continue;
            }
            if beats(greatest, row[column], records[column]) {
                (records[column], positions[column]) = (row[column], position);
            }
            column += 1;
        }
        position += 1;
    }
}
