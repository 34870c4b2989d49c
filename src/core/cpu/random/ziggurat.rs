//! The layers of the ziggurats, after Marsaglia and Tsang: 256 of equal area cover a density.
//!
//! Their last bits decide the stream. Each number is computed from those before it, and then moved
//! by a few units in the last place, which makes it the one in NumPy 2.4's tables.
//!
//! No formula gives those: the normal one has the rounding errors of the program that made it. As
//! plain tables they would add 11 kB to the download, where the corrections take 0.4 kB.

use std::sync::LazyLock;

/// Layer 0 is the base with the tail; the others widen from the top down. Each is cut into steps.
#[derive(Clone, Copy, Default)]
pub struct Layer {
    /// How many steps lie wholly under the curve.
    pub steps_under_curve: u64,
    pub step_width: f64,
    /// The curve's height at the layer's end.
    pub height: f64,
}

struct Curve {
    density: fn(f64) -> f64,
    inverse: fn(f64) -> f64,
    /// Where the tail starts.
    edge: f64,
    base_width: f64,
    steps: f64,
    /// For the widths, the heights and the steps under the curve: a digit for each layer, which is
    /// 5 where the computed number is right.
    corrections: [&'static str; 3],
}

pub const NORMAL_EDGE: f64 = 3.654152885361009;
pub const EXPONENTIAL_EDGE: f64 = 7.69711747013105;

pub static NORMAL: LazyLock<[Layer; 256]> = LazyLock::new(|| layers(&BELL));
pub static EXPONENTIAL: LazyLock<[Layer; 256]> = LazyLock::new(|| layers(&DECAY));

#[inline(never)]
fn layers(curve: &Curve) -> [Layer; 256] {
    let corrected = |column: usize, at: usize, value: u64| {
        value + u64::from(curve.corrections[column].as_bytes()[at]) - u64::from(b'5')
    };
    let float = |column, at, value: f64| f64::from_bits(corrected(column, at, value.to_bits()));
    let mut layers = [Layer::default(); 256];
    // The base lies under layer 255, as if it came after it.
    let (mut below, mut width_below, mut width) = (0, curve.base_width, curve.edge);
    let mut area = 0.0;
    layers[0] = Layer { steps_under_curve: 0, step_width: width_below / curve.steps, height: 1.0 };
    for at in (1..256).rev() {
        width = float(0, at, width);
        let height = float(1, at, (curve.density)(width));
        layers[at] = Layer { steps_under_curve: 0, step_width: width / curve.steps, height };
        let steps = (width / width_below * curve.steps) as u64;
        layers[below].steps_under_curve = corrected(2, below, steps);
        if below == 0 {
            area = width_below * height;
        }
        (below, width_below, width) = (at, width, (curve.inverse)(area / width + height));
    }
    layers
}

static BELL: Curve = Curve {
    density: |x| libm::exp(-0.5 * x * x),
    inverse: |y| (-2.0 * libm::log(y)).sqrt(),
    edge: NORMAL_EDGE,
    base_width: 3.910757959524912,
    steps: (1u64 << 52) as f64,
    corrections: [
        "55555555555555555555555545555555555555555554555555555555555555555555555555555555555555\
         55554555664455565565555554455455555455555555555554555555555555555555555555555555555555\
         555555555555555555555555555555555555555555555555555555555555555555555555555555554555",
        "55555555555555555555555555555555555555655555555555555555555555555555555555555555555545\
         54555655555555555555555566556555555655555455565556555555555555555555555655545555455555\
         555554555555555555555555556545655555555554556555654555554555555555555555555555556555",
        "55555656666655655655565655555556555655555655555555565565565655555555565565655555555555\
         66565566655555655655555565555555555555655565555565655655665555566565655665556556666565\
         555556655555555555565665555556556555555555565555565655555566556555555655556555566655",
    ],
};

static DECAY: Curve = Curve {
    density: |x| libm::exp(-x),
    inverse: |y| -libm::log(y),
    edge: EXPONENTIAL_EDGE,
    base_width: 8.69711747013105,
    steps: (1u64 << 53) as f64,
    corrections: [
        "57034553765456455467687345555444465555666554555555554454466665656345555556545565665465\
         65555456665545655455555555555555555556455654555556555555544555555555555555555565555555\
         556555454555555555555465555555555545655555556555455545555556556555555555555555555555",
        "55555555555555555556555545555545555555555554555555555454445555555545565656545665565555\
         64655555665555655454446655456655545555546555545456555655554555556554554533444476354665\
         546565334375544554654466353566665446746556657464534644445466577752573434747463563478",
        "25354533434335544435444344454435445344634354544444444444455344344334443544235444342462\
         53543455554444453254335344354433444454435354343445355444544534434543543434544353345544\
         334353455454335443525365342553435355534443345242445445434444254533453434544363453445",
    ],
};

#[cfg(test)]
mod tests {
    use super::*;

    /// The checksums are those of the rows of `ki_double`, `wi_double` and `fi_double`, and of
    /// `ke_double`, `we_double` and `fe_double`, in NumPy 2.4.6's `libnpyrandom.a`.
    #[test]
    fn the_layers_are_numpys() {
        for (layers, checksum) in [(&NORMAL, 0xf22321f6), (&EXPONENTIAL, 0x12373ef9)] {
            let row = |x: Layer| [x.steps_under_curve, x.step_width.to_bits(), x.height.to_bits()];
            assert_eq!(crate::cpu::crc32(bytemuck::bytes_of(&layers.map(row))), checksum);
        }
    }
}
