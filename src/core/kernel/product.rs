//! The geometry of matrix products, as both back ends see it.

use crate::layout::{Layout, Space, Walk};

/// A batch of `[rows, depth]` by `[depth, columns]` products.
pub struct Products {
    /// Where each left and each right matrix starts.
    pub batch: Space,
    pub rows: usize,
    pub depth: usize,
    pub columns: usize,
    /// The row and column strides of the left matrices.
    pub left: [isize; 2],
    pub right: [isize; 2],
}

impl Products {
    /// Left matrices that share their right one are stacked, where strides can say so.
    #[cfg_attr(not(debug_assertions), track_caller)]
    pub fn new(left: &Layout, right: &Layout) -> Self {
        let last = left.shape.len() - 1;
        let walk = |layout: &Layout| Walk {
            offset: layout.offset as isize,
            strides: layout.strides[..last].to_vec(),
        };
        let mut walks = vec![walk(left), walk(right)];
        walks[1].strides[last - 1] = 0;
        let mut batch = Space::merged(&left.shape[..last], walks);
        let (axis, mut rows, mut row_stride) = (batch.rank() - 1, 1, 0);
        if batch.walks[1].strides[axis] == 0 {
            rows = std::mem::replace(&mut batch.shape[axis], 1);
            row_stride = batch.walks[0].strides[axis];
        }
        Self {
            batch: Space::merged(&batch.shape, batch.walks),
            rows,
            depth: left.shape[last],
            columns: right.shape[last],
            left: [row_stride, left.strides[last]],
            right: [right.strides[last - 1], right.strides[last]],
        }
    }
}
