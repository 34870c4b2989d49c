//! What the fuzz targets share.

use ndweb::api;
use ndweb::value::Value;

/// Calls a public function as JavaScript would. A typed error is no fault, and gives `None`.
pub fn call(name: &str, arguments: Vec<Value>) -> Option<Value> {
    let function = api::overload(api::find(name).expect("it exists"), arguments.len());
    function.and_then(|function| function.bind(arguments)?.call()).ok()
}
