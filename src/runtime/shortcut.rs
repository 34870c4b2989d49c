//! One loop over plain host arrays, run with no lambda and no step. On small arrays those would
//! take most of the time.

use super::devices::{gpu, mode};
use super::{Device, Mode, View};
use crate::cpu::{self, Bytes};
use crate::dtype::Element;
use crate::scalar::{Loop, Signature};

/// Beyond this many elements a constant is not worth spreading out.
const MOST_SPREAD: usize = 8192;

pub enum Second<'a> {
    Missing,
    View(&'a View),
    Constant(Element),
}

/// The result, unless anything at all calls for the usual way. Operands have the loop's dtypes.
pub fn map_at_once(signature: Signature, first: &View, second: Second) -> Option<View> {
    let (shape, size) = (&first.layout.shape, first.layout.size());
    // One operation never repays a transfer.
    let stays_on_cpu = gpu().is_none() || mode() == Mode::Auto;
    if size == 0 || !stays_on_cpu || !is_plain(first) {
        return None;
    }
    let (contents, other, mut spread);
    let second = match second {
        Second::Missing => &[][..],
        Second::View(view) if view.layout.shape == *shape && is_plain(view) => {
            other = view.storage.contents();
            view.operand(&**other.host.get()?).elements()
        }
        Second::View(_) => return None,
        Second::Constant(_) if size > MOST_SPREAD => return None,
        Second::Constant(element) => {
            spread = Bytes::new(size, element.dtype.width()).ok()?;
            cpu::fill(&mut spread, size, &element);
            &spread[..size * element.dtype.width()]
        }
    };
    contents = first.storage.contents();
    let first = first.operand(&**contents.host.get()?).elements();
    let mut bytes = Bytes::new(size, signature.output.width()).ok()?;
    Loop::new(signature).run(&mut bytes[..size * signature.output.width()], &[first, second]);
    View::from_bytes(bytes, shape.clone(), signature.output).ok()
}

fn is_plain(view: &View) -> bool {
    let is_free = view.pin().is_none() && view.device() == Device::Cpu;
    is_free && view.layout.is_contiguous() && view.is_readable_now()
}
