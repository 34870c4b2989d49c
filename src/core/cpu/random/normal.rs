//! Normal deviates by the ziggurat method: 256 layers of equal area cover the bell curve.

use super::{Stream, fill_floats};
use std::sync::LazyLock;

/// Where the tail starts.
const EDGE: f64 = 3.654152885361009;
const LAYER_AREA: f64 = 0.004928673233974652;

/// The layers whose widths in NumPy's table differ from the recurrence's, and by how many ULP.
/// These stand for 9 kB of tables.
#[rustfmt::skip]
const CORRECTIONS: [(u8, i8); 25] = [
    (252, -1), (251, -1), (215, -1), (199, 1), (176, 1), (165, 1), (160, 1), (135, -1), (134, -1),
    (130, -1), (126, 1), (121, -1), (115, -1), (112, -1), (111, -1), (104, 1), (101, 1), (97, -1),
    (96, -1), (95, 1), (94, 1), (90, -1), (43, -1), (37, -2), (24, -1),
];

#[derive(Clone, Copy, Default)]
struct Layer {
    width: f64,
    /// The curve's height at that width.
    height: f64,
    /// The share of the width that lies wholly under the curve.
    covered: f64,
}

fn bell(x: f64) -> f64 {
    libm::exp(-0.5 * x * x)
}

/// Layer 0 is the base with the tail; the others widen from the top down.
static LAYERS: LazyLock<Vec<Layer>> = LazyLock::new(|| {
    let (mut layers, mut width) = (vec![Layer::default(); 256], EDGE);
    for at in (1..256).rev() {
        let height = bell(width);
        let fix =
            CORRECTIONS.iter().find(|fix| usize::from(fix.0) == at - 1).map_or(0, |fix| fix.1);
        let above = (-2.0 * libm::log(LAYER_AREA / width + height)).sqrt();
        let above = f64::from_bits(above.to_bits().wrapping_add_signed(fix.into()));
        layers[at] = Layer { width, height, covered: if at == 1 { 0.0 } else { above / width } };
        width = above;
    }
    let width = LAYER_AREA / bell(EDGE);
    layers[0] = Layer { width, height: 1.0, covered: EDGE / width };
    layers
});

/// Rounding after each float64 operation gives exactly what float32 arithmetic does.
fn draw(stream: &mut Stream, layers: &[Layer], is_single: bool) -> f64 {
    let round = |x: f64| if is_single { f64::from(x as f32) } else { x };
    let (digits, ulp) = if is_single { (23, f32::EPSILON.into()) } else { (52, f64::EPSILON) };
    loop {
        let bits = if is_single { stream.half_word().into() } else { stream.word() };
        let (at, share) =
            (bits as u8 as usize, (bits >> 9 & ((1 << digits) - 1)) as i64 as f64 * ulp);
        let signed = |x: f64, bit: u32| f64::from_bits(x.to_bits() | bits >> bit << 63);
        let Layer { width, height, covered } = layers[at];
        let x = round(share * round(width));
        if share + 0.5 * ulp <= covered {
            return signed(x, 8);
        }
        if at == 0 {
            let mut exponential = || round(-libm::log1p(-stream.unit(is_single)));
            loop {
                let (x, y) = (round(round(1.0 / EDGE) * exponential()), exponential());
                if y + y > round(x * x) {
                    return signed(round(round(EDGE) + x), 17);
                }
            }
        }
        let rise = round(round(layers[at - 1].height) - round(height));
        if round(round(rise * stream.unit(is_single)) + round(height)) < bell(x) {
            return signed(x, 8);
        }
    }
}

pub fn fill_normal(stream: &mut Stream, bytes: &mut [u8], is_single: bool) {
    let layers = &LAYERS[..];
    fill_floats(bytes, is_single, || draw(stream, layers, is_single));
}
