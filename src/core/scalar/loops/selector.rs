//! How a row says which of its loops serves which dtypes.

use super::routine::LoopFn;
use crate::dtype::DType;
use crate::scalar::row::Reuse;

pub enum Code {
    Own(LoopFn),
    Reused(Reuse),
}

/// The code for the dtypes of the first and the last operand, if they have any of their own.
pub type Selector = fn(DType, DType) -> Option<Code>;

/// Makes a [`Selector`] from arms, of which the first that fits is taken. An arm is
/// `DTYPES => routine` or `DTYPES as reuse`. `DTYPES` is a dtype, a set such as `EXACT`, a pair
/// such as `Int64WithUint64`, or a family, which compiles the routine for each type `T`:
///
/// | family | dtypes | `T` |
/// |---|---|---|
/// | `integers(T)`, `signed(T)` | booleans and integers, or only the signed | their own type |
/// | `bits(T)` | booleans and integers | the unsigned type of their width |
/// | `floats(T)` | float32 and float64 | their own type |
/// | `complex(T)`, `parts(T)` | complex, or those and `floats` | that of a real part |
/// | `widths(T)` | all | the unsigned type of their width |
macro_rules! loops {
    ($($group:ident $(($T:ident))? $(as $reuse:expr)? $(=> $routine:expr)?),+ $(,)?) => {
        |_first, dtype| {
            use $crate::scalar::loops::selector::Code;
            $(loops!(
                @arm _first dtype $group $(($T))?, $(Code::Own($routine))? $(Code::Reused($reuse))?
            );)+
            None
        }
    };
    (@arm $first:ident $dtype:ident signed($T:ident), $code:expr) => {
        loops!(@typed $dtype $T $code; Int8 => i8, Int16 => i16, Int32 => i32, Int64 => i64)
    };
    (@arm $first:ident $dtype:ident integers($T:ident), $code:expr) => {
        loops!(@arm $first $dtype signed($T), $code);
        loops!(@arm $first $dtype bits($T), $code)
    };
    (@arm $first:ident $dtype:ident bits($T:ident), $code:expr) => {
        loops!(@typed $dtype $T $code; Bool | Int8 | Uint8 => u8, Int16 | Uint16 => u16,
            Int32 | Uint32 => u32, Int64 | Uint64 => u64)
    };
    (@arm $first:ident $dtype:ident floats($T:ident), $code:expr) => {
        loops!(@typed $dtype $T $code; Float32 => f32, Float64 => f64)
    };
    (@arm $first:ident $dtype:ident complex($T:ident), $code:expr) => {
        loops!(@typed $dtype $T $code; Complex64 => f32, Complex128 => f64)
    };
    (@arm $first:ident $dtype:ident parts($T:ident), $code:expr) => {
        loops!(@typed $dtype $T $code; Float32 | Complex64 => f32, Float64 | Complex128 => f64)
    };
    (@arm $first:ident $dtype:ident widths($T:ident), $code:expr) => {
        let width = $dtype.width();
        loops!(@typed width $T $code; 1 => u8, 2 => u16, 4 => u32, 8 => u64, 16 => u128)
    };
    (@arm $first:ident $dtype:ident Int64WithUint64, $code:expr) => {
        if ($first, $dtype) == (Int64, Uint64) {
            return Some($code);
        }
    };
    (@arm $first:ident $dtype:ident Uint64WithInt64, $code:expr) => {
        if ($first, $dtype) == (Uint64, Int64) {
            return Some($code);
        }
    };
    (@arm $first:ident $dtype:ident $dtypes:ident, $code:expr) => {
        if $dtypes.includes($dtype) {
            return Some($code);
        }
    };
    (@typed $key:ident $T:ident $code:expr; $($pattern:pat => $type:ty),+) => {
        match $key {
            $($pattern => {
                type $T = $type;
                return Some($code);
            })+
            _ => {}
        }
    };
}

pub(in crate::scalar) use loops;
