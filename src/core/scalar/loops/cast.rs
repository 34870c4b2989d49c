//! Casts, as NumPy's `astype` does them on x86-64 Linux:
//!
//! - Between integers, the value wraps. To a float, it is rounded once, to nearest even.
//! - To bool, anything but zero is true, NaN included.
//! - From complex to real, the imaginary part is dropped.
//! - From a float to an integer, the fraction is cut off, and then:
//!   - int32 gives its least value for NaN and for anything that it cannot hold; so does int64.
//!   - int8, uint8, int16 and uint16 are the low bits of the cast to int32.
//!   - uint32 is the low bits of the cast to int64.
//!   - uint64 is exact from 2^63 up to 2^64, is 0 from there on, and otherwise has the bits of the
//!     cast to int64.

use super::routine::{LoopFn, copy, unary};
use crate::dtype::{DType, Kind, round_to_odd};
use crate::scalar::math::half;
use DType::*;

const TWO_TO_31: f64 = (1u64 << 31) as f64;
const TWO_TO_63: f64 = (1u64 << 63) as f64;

/// The routine of a cast that takes one step.
pub fn routine(from: DType, to: DType) -> Option<LoopFn> {
    if from == to {
        return Some(copy);
    }
    let from = if from == Bool { Uint8 } else { from };
    if from.is_integer() && to.is_integer() {
        return between_integers(from, to.width());
    }
    Some(match (from, to) {
        (Int8 | Uint8, Bool) => unary!(|x: u8| x != 0),
        (Int16 | Uint16, Bool) => unary!(|x: u16| x != 0),
        (Int32 | Uint32, Bool) => unary!(|x: u32| x != 0),
        (Int64 | Uint64, Bool) => unary!(|x: u64| x != 0),
        (Float16, Bool) => unary!(|x: u16| x << 1 != 0),
        (Float32, Bool) => unary!(|x: f32| x != 0.0),
        (Float64, Bool) => unary!(|x: f64| x != 0.0),
        (Complex128, Bool) => unary!(|[re, im]: [f64; 2]| (re != 0.0) | (im != 0.0)),

        (Uint8, Float32) => unary!(|x: u8| f32::from(x)),
        (Int32, Float32) => unary!(|x: i32| x as f32),
        (Uint32, Float32) => unary!(|x: u32| x as f32),
        (Int64, Float32) => unary!(|x: i64| x as f32),
        (Uint64, Float32) => unary!(|x: u64| x as f32),
        (Int32, Float64) => unary!(|x: i32| f64::from(x)),
        (Uint32, Float64) => unary!(|x: u32| f64::from(x)),
        (Int64, Float64) => unary!(|x: i64| x as f64),
        (Uint64, Float64) => unary!(|x: u64| x as f64),

        (Float32, Int32) => unary!(|x: f32| if x < TWO_TO_31 as f32 { x as i32 } else { i32::MIN }),
        (Float64, Int32) => unary!(|x: f64| if x < TWO_TO_31 { x as i32 } else { i32::MIN }),
        (Float64, Int64) => unary!(to_int64),
        (Float64, Uint64) => {
            unary!(|x: f64| {
                if x >= TWO_TO_63 { to_int64(x - TWO_TO_63) ^ i64::MIN } else { to_int64(x) }
            })
        }

        (Float16, Float32) => unary!(half::widen),
        (Float32, Float16) => unary!(half::narrow),
        (Float64, Float16) => unary!(|x: f64| half::narrow(round_to_odd(x))),
        (Float32, Float64) | (Complex64, Complex128) => unary!(|x: f32| f64::from(x)),
        (Float64, Float32) | (Complex128, Complex64) => unary!(|x: f64| x as f32),
        (Float32, Complex64) => return between_integers(Uint32, 8),
        (Complex64, Float32) => return between_integers(Uint64, 4),
        (Float64, Complex128) => unary!(|re: f64| [re, 0.0]),
        (Complex128, Float64) => unary!(|[re, _]: [f64; 2]| re),
        _ => return None,
    })
}

fn between_integers(from: DType, width: usize) -> Option<LoopFn> {
    Some(match (from, width) {
        _ if from.width() == width => copy,
        (Int8, 4) => unary!(|x: i8| i32::from(x)),
        (Uint8, 4) => unary!(|x: u8| u32::from(x)),
        (Uint8, 8) => unary!(|x: u8| u64::from(x)),
        (Int16, 4) => unary!(|x: i16| i32::from(x)),
        (Uint16, 4) => unary!(|x: u16| u32::from(x)),
        (Int32, 8) => unary!(|x: i32| i64::from(x)),
        (Uint32, 8) => unary!(|x: u32| u64::from(x)),
        (Int32 | Uint32, 1) => unary!(|x: u32| x as u8),
        (Int32 | Uint32, 2) => unary!(|x: u32| x as u16),
        (Int64 | Uint64, 4) => unary!(|x: u64| x as u32),
        _ => return None,
    })
}

/// For a cast with no routine: a dtype one step from `to`, passing through which changes no result.
pub fn last_stop(from: DType, to: DType) -> DType {
    match to {
        Bool => Complex128,
        Complex64 | Complex128 => to.real(),
        Int8 | Uint8 | Int16 | Uint16 => Int32,
        Float16 if from != Complex128 => Float32,
        _ if from.kind() < Kind::Float => Int32,
        Uint32 => Int64,
        Int64 | Uint64 => Float64,
        _ if from == Complex128 => Float64,
        _ => Float32,
    }
}

fn to_int64(x: f64) -> i64 {
    if x < TWO_TO_63 { x as i64 } else { i64::MIN }
}
