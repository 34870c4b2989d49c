//! A function that returns the array that it wrote to returns the caller's own object.

use crate::api::Arguments;
use crate::array::Array;
use crate::value::Value;

/// The `NDArray` that a call writes to, with whatever stands for the caller's object.
pub struct Target<Object>(Option<(Array, Object)>);

impl<Object> Target<Object> {
    pub const NONE: Self = Self(None);

    /// Picks the target from the arrays that were passed.
    pub fn among<'a>(
        passed: impl IntoIterator<Item = (&'a Array, Object)>,
        arguments: &Arguments,
    ) -> Self {
        Self(arguments.target().and_then(|target| {
            let (_, object) = passed.into_iter().find(|(array, _)| array.is(&target))?;
            Some((target, object))
        }))
    }

    /// The caller's object, if `result` is the target.
    pub fn object_for(self, result: &Value) -> Option<Object> {
        let (target, object) = self.0?;
        matches!(result, Value::Array(array) if array.is(&target)).then_some(object)
    }
}
