//! The 14 element types, their promotion rules and single values of them.

mod promotion;
mod value;

pub use promotion::{OperandType, result_type};
pub use value::{Element, Scalar, round_to_odd};

use crate::error;
use crate::error::Result;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DType {
    Bool,
    Int8,
    Uint8,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Int64,
    Uint64,
    Float16,
    Float32,
    Float64,
    Complex64,
    Complex128,
}

/// A family of dtypes, in the order of NumPy's `same_kind` casting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Bool,
    Unsigned,
    Signed,
    Float,
    Complex,
}

const FACTS: [(&str, Kind, usize); 14] = [
    ("bool", Kind::Bool, 1),
    ("int8", Kind::Signed, 1),
    ("uint8", Kind::Unsigned, 1),
    ("int16", Kind::Signed, 2),
    ("uint16", Kind::Unsigned, 2),
    ("int32", Kind::Signed, 4),
    ("uint32", Kind::Unsigned, 4),
    ("int64", Kind::Signed, 8),
    ("uint64", Kind::Unsigned, 8),
    ("float16", Kind::Float, 2),
    ("float32", Kind::Float, 4),
    ("float64", Kind::Float, 8),
    ("complex64", Kind::Complex, 8),
    ("complex128", Kind::Complex, 16),
];

/// NumPy's other names for each dtype in turn, on 64-bit Linux. A comma ends those of one dtype.
const SPELLINGS: &str = "b1 ? bool_,i1 b byte,u1 B ubyte,i2 h short,u2 H ushort,i4 i intc,u4 I uintc,\
    i8 l q n p int int_ intp long longlong,u8 L Q N P uint uintp ulong ulonglong,f2 e half,f4 f single,\
    f8 d float double,c8 F csingle,c16 D complex cdouble,";

impl DType {
    /// Every dtype, each before all that it casts to safely.
    pub const ALL: [Self; 14] = [
        Self::Bool,
        Self::Int8,
        Self::Uint8,
        Self::Int16,
        Self::Uint16,
        Self::Int32,
        Self::Uint32,
        Self::Int64,
        Self::Uint64,
        Self::Float16,
        Self::Float32,
        Self::Float64,
        Self::Complex64,
        Self::Complex128,
    ];

    #[inline(never)]
    pub fn from_name(name: &str) -> Result<Self> {
        if let Some(dtype) = Self::ALL.into_iter().find(|dtype| dtype.name() == name) {
            return Ok(dtype);
        }
        let bare = match name.as_bytes() {
            [b'<' | b'=' | b'|', code @ ..]
                if !code.get(1).is_some_and(u8::is_ascii_alphabetic) =>
            {
                code
            }
            other => other,
        };
        let (mut at, mut start) = (0, 0);
        for (end, byte) in SPELLINGS.bytes().enumerate() {
            if matches!(byte, b' ' | b',') {
                if SPELLINGS.as_bytes()[start..end] == *bare {
                    return Ok(Self::ALL[at]);
                }
                (at, start) = (at + usize::from(byte == b','), end + 1);
            }
        }
        Err(error!(Type, "data type '{name:.60}' not understood"))
    }

    pub fn name(self) -> &'static str {
        FACTS[self as usize].0
    }

    pub fn kind(self) -> Kind {
        FACTS[self as usize].1
    }

    /// Bytes in one element.
    pub fn width(self) -> usize {
        FACTS[self as usize].2
    }

    pub fn is_integer(self) -> bool {
        matches!(self.kind(), Kind::Signed | Kind::Unsigned)
    }

    pub fn is_complex(self) -> bool {
        self.kind() == Kind::Complex
    }

    /// True for floats and complex numbers.
    pub fn is_inexact(self) -> bool {
        self.kind() >= Kind::Float
    }

    /// The dtype of a complex number's parts; any other dtype is its own.
    pub fn real(self) -> Self {
        match self {
            Self::Complex64 => Self::Float32,
            Self::Complex128 => Self::Float64,
            other => other,
        }
    }

    /// The least and greatest value of an integer or boolean dtype.
    #[inline(never)]
    pub fn integer_range(self) -> Option<(i128, i128)> {
        let count = 1i128 << (8 * self.width().min(8));
        match self.kind() {
            Kind::Bool => Some((0, 1)),
            Kind::Unsigned => Some((0, count - 1)),
            Kind::Signed => Some((-count / 2, count / 2 - 1)),
            Kind::Float | Kind::Complex => None,
        }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
