//! Arrays as text.

use crate::error::Result;
use crate::value::{FromValue, Value};
use crate::{choices, ensure};
use std::cell::RefCell;

choices!(PrintSign { Minus = "-", Plus = "+", Space = " " });
choices!(FloatMode { Fixed = "fixed", Unique = "unique", Most = "maxprec", MostEqual = "maxprec_equal" });

/// The longest string in an option, and the highest precision.
pub(super) const LONGEST: usize = 200;

#[derive(Clone)]
pub(super) struct Style {
    pub precision: usize,
    pub threshold: f64,
    pub edge_items: i64,
    pub line_width: i64,
    pub suppress: bool,
    pub nan: String,
    pub inf: String,
    pub sign: PrintSign,
    pub mode: FloatMode,
}

thread_local! {
    static STYLE: RefCell<Style> = RefCell::new(Style {
        precision: 8,
        threshold: 1000.0,
        edge_items: 3,
        line_width: 75,
        suppress: false,
        nan: "nan".into(),
        inf: "inf".into(),
        sign: PrintSign::Minus,
        mode: FloatMode::Most,
    });
}

/// A parameter of NumPy's that may only be left out.
pub struct Unsupported;

impl FromValue for Unsupported {
    fn from_value(value: Value) -> Result<Self> {
        ensure!(matches!(value, Value::Null | Value::Bool(false)), Type, "it is not supported");
        Ok(Self)
    }
}

impl Style {
    #[inline(never)]
    pub fn current() -> Self {
        STYLE.with_borrow(Self::clone)
    }

    /// The current style, but for the options that are given.
    pub fn with(
        precision: Option<i64>,
        threshold: Option<f64>,
        edge_items: Option<i64>,
        line_width: Option<i64>,
        suppress: Option<bool>,
        sign: Option<PrintSign>,
        mode: Option<FloatMode>,
    ) -> Result<Self> {
        let fits = precision.is_none_or(|digits| (0..=LONGEST as i64).contains(&digits));
        ensure!(fits, Value, "precision must be from 0 to 200");
        ensure!(!threshold.is_some_and(f64::is_nan), Value, "threshold is NaN; use Infinity");
        ensure!(edge_items.unwrap_or(0) >= 0, Value, "edgeitems must not be negative");
        let old = Self::current();
        Ok(Self {
            precision: precision.map_or(old.precision, |digits| digits as usize),
            threshold: threshold.unwrap_or(old.threshold),
            edge_items: edge_items.unwrap_or(old.edge_items),
            line_width: line_width.unwrap_or(old.line_width).max(0),
            suppress: suppress.unwrap_or(old.suppress),
            sign: sign.unwrap_or(old.sign),
            mode: mode.unwrap_or(old.mode),
            ..old
        })
    }
}

/// `set_printoptions(precision=null, threshold=null, edgeitems=null, linewidth=null, suppress=null, nanstr=null, infstr=null, formatter=null, sign=null, floatmode=null, *, legacy=null)`
///
/// Sets how `toString` and `array2string` show arrays. An option that is left out keeps its value.
#[expect(clippy::too_many_arguments, reason = "these are NumPy's parameters")]
pub fn set_printoptions(
    precision: Option<i64>,
    threshold: Option<f64>,
    edgeitems: Option<i64>,
    linewidth: Option<i64>,
    suppress: Option<bool>,
    nanstr: Option<String>,
    infstr: Option<String>,
    _formatter: Unsupported,
    sign: Option<PrintSign>,
    floatmode: Option<FloatMode>,
    _legacy: Unsupported,
) -> Result<()> {
    let old = Style::with(precision, threshold, edgeitems, linewidth, suppress, sign, floatmode)?;
    let (nan, inf) = (nanstr.unwrap_or(old.nan), infstr.unwrap_or(old.inf));
    ensure!(nan.len().max(inf.len()) <= LONGEST, Value, "nanstr or infstr is over 200 bytes");
    STYLE.set(Style { nan, inf, ..old });
    Ok(())
}

/// The options by their names.
pub struct PrintOptions(Vec<(String, Value)>);

impl From<PrintOptions> for Value {
    fn from(options: PrintOptions) -> Self {
        Self::Object(options.0)
    }
}

/// `get_printoptions()`
///
/// The options as they are now, as an object that `set_printoptions` takes.
pub fn get_printoptions() -> Result<PrintOptions> {
    let (style, mut options) = (Style::current(), Vec::new());
    let mut add = |name: &str, value| options.push((name.into(), value));
    add("precision", Value::Number(style.precision as f64));
    add("threshold", Value::Number(style.threshold));
    add("edgeitems", Value::Number(style.edge_items as f64));
    add("linewidth", Value::Number(style.line_width as f64));
    add("suppress", Value::Bool(style.suppress));
    add("nanstr", Value::Text(style.nan));
    add("infstr", Value::Text(style.inf));
    add("sign", style.sign.name().into());
    add("floatmode", style.mode.name().into());
    Ok(PrintOptions(options))
}
