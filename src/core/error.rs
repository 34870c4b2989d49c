//! The typed errors that every layer returns.

use std::any::Any;
use std::fmt;
use std::rc::Rc;

/// The class of an error, as JavaScript sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Value,
    Type,
    Index,
    Axis,
    LinAlg,
    Memory,
    Device,
}

impl ErrorKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Value => "ValueError",
            Self::Type => "TypeError",
            Self::Index => "IndexError",
            Self::Axis => "AxisError",
            Self::LinAlg => "LinAlgError",
            Self::Memory => "MemoryError",
            Self::Device => "DeviceError",
        }
    }
}

/// One pointer wide, so that a `Result` is cheap to return and an error cheap to share.
///
/// Without `repr(C)`, a `Result<Array>` is a pair of scalars, for which each call in wasm gets a stack
/// slot of its own. With it calls reuse a few slots, and their code repeats and compresses.
#[derive(Clone)]
#[repr(C)]
pub struct Error(Rc<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    function: Option<&'static str>,
    message: String,
    cause: Option<Rc<dyn Any>>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    #[inline(never)]
    pub fn new(kind: ErrorKind, message: fmt::Arguments) -> Self {
        Self(Rc::new(Details { kind, function: None, message: message.to_string(), cause: None }))
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Attaches what led to the error, such as an exception of the host's.
    pub fn with_cause(mut self, cause: Rc<dyn Any>) -> Self {
        Rc::make_mut(&mut self.0).cause = Some(cause);
        self
    }

    pub fn cause(&self) -> Option<&dyn Any> {
        self.0.cause.as_deref()
    }

    /// Names the parameter whose argument is at fault.
    pub fn in_parameter(self, parameter: &str) -> Self {
        Self::new(self.kind(), format_args!("{parameter}: {}", self.0.message))
    }

    /// The same message under another class, where NumPy is particular about it.
    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        Rc::make_mut(&mut self.0).kind = kind;
        self
    }

    /// Names the public function that failed. The first name stays, so an error from queued
    /// work names the call that queued it and not the read that found it.
    pub fn in_function(mut self, function: &'static str) -> Self {
        if self.0.function.is_none() && !function.is_empty() {
            Rc::make_mut(&mut self.0).function = Some(function);
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(function) = self.0.function {
            write!(f, "{function}: ")?;
        }
        f.write_str(&self.0.message)
    }
}

/// A derived one would quote the message, for which the download would need 4 kB of Unicode tables.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {self}", self.kind().name())
    }
}

impl std::error::Error for Error {}

pub trait TryVec<T>: Iterator<Item = Result<T>> + Sized {
    /// As `collect::<Result<Vec<_>>>()`, which makes five functions for each use.
    fn try_vec(self) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for item in self {
            all.push(item?);
        }
        Ok(all)
    }
}

impl<T, I: Iterator<Item = Result<T>>> TryVec<T> for I {}

/// Makes an error: `error!(Value, "size {n} is negative")`.
#[macro_export]
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::error::Error::new($crate::error::ErrorKind::$kind, format_args!($($message)+))
    };
}

/// Returns an error from the enclosing function.
#[macro_export]
macro_rules! fail {
    ($($error:tt)+) => {
        return Err($crate::error!($($error)+))
    };
}

/// Returns an error unless a condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            $crate::fail!($($error)+);
        }
    };
}
