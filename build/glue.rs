//! Writes the Rust that connects the table of functions to `ops`.

use crate::scan::{Body, Function, split_type};
use crate::signature::{Kind, Parameter};
use quote::{ToTokens, quote};
use serde_json::Value as Json;
use syn::Type;

/// The distinct pieces of code that parameters refer to by number.
#[derive(Default)]
struct Pool(Vec<String>);

impl Pool {
    fn number(&mut self, item: impl ToTokens) -> usize {
        let item = item.to_token_stream().to_string();
        self.0.iter().position(|known| *known == item).unwrap_or_else(|| {
            self.0.push(item);
            self.0.len() - 1
        })
    }
}

pub fn table(functions: &[Function]) -> String {
    let (mut names, mut defaults) = (Pool::default(), Pool::default());
    let entries = functions.iter().map(|function| entry(function, &mut names, &mut defaults));
    let count = functions.len();
    let table = quote! { pub static FUNCTIONS: [Function; #count] = [#(#entries),*]; };
    let (names, defaults) = (names.0.join(","), defaults.0.join(","));
    format!(
        "{table} static NAMES: &[&str] = &[{names}]; static DEFAULTS: &[Fallback] = &[{defaults}];"
    )
}

fn entry(function: &Function, names: &mut Pool, defaults: &mut Pool) -> impl ToTokens + use<> {
    let Function { name, parameters, .. } = function;
    let positional = parameters.iter().filter(|p| p.kind == Kind::Positional).count() as u8;
    let body = match &function.body {
        Body::Ufunc(op) => quote!(Body::Ufunc(Op::#op)),
        Body::Function { path, is_async } => {
            let typed = parameters.iter().enumerate();
            let arguments = typed.filter_map(|(at, p)| Some(argument(at, p.rust_type.as_ref()?)));
            let call = quote!(#path(#(#arguments),*));
            match is_async {
                true => quote!(Body::Reading(|mut arguments| {
                    Box::pin(async move { #call.await.map(Value::from) })
                })),
                false => quote!(Body::Immediate(|arguments| #call.map(Value::from))),
            }
        }
    };
    let parameters = parameters.iter().map(|p| parameter(p, names, defaults));
    quote! {
        Function { name: #name, parameters: &[#(#parameters),*], positional: #positional, body: #body }
    }
}

/// Converts an argument to an owned value, and lends that where the parameter borrows.
fn argument(position: usize, rust_type: &Type) -> impl ToTokens + use<> {
    match (rust_type, split_type(rust_type)) {
        (Type::Reference(reference), _) => match &*reference.elem {
            Type::Slice(_) => quote!(&arguments.take::<Vec<_>>(#position)?),
            Type::Path(path) if path.path.is_ident("str") => {
                quote!(&arguments.take::<String>(#position)?)
            }
            _ => quote!(&arguments.take(#position)?),
        },
        (_, Some((_, Some(Type::Reference(_))))) => {
            quote!(arguments.take::<Option<_>>(#position)?.as_ref())
        }
        _ => quote!(arguments.take(#position)?),
    }
}

fn parameter(
    parameter: &Parameter,
    names: &mut Pool,
    defaults: &mut Pool,
) -> impl ToTokens + use<> {
    let role = match (parameter.kind, &parameter.rust_type) {
        (Kind::Rest, _) => quote!(Rest),
        (Kind::Unknown, _) => quote!(Unknown),
        (_, None) => quote!(Out),
        (_, Some(rust_type)) if quote!(#rust_type).to_string().contains("Target") => quote!(Target),
        _ => quote!(Plain),
    };
    let default = match parameter.default.as_deref() {
        None => quote!(Required),
        Some("undefined") => quote!(Undefined),
        Some(text) => match serde_json::from_str(text) {
            Ok(Json::Null) => quote!(Null),
            Ok(Json::Bool(value)) => quote!(Bool(#value)),
            Ok(Json::String(text)) => quote!(Text(#text)),
            Ok(Json::Number(number)) => {
                let number = number.as_f64();
                quote!(Number(#number))
            }
            Ok(Json::Array(items)) => {
                let numbers = items.iter().map(Json::as_f64);
                quote!(Numbers(&[#(#numbers),*]))
            }
            _ => panic!("{text} cannot be the default of {}", parameter.name),
        },
    };
    let name = u16::try_from(names.number(&parameter.name)).expect("names are few");
    let default =
        u8::try_from(defaults.number(quote!(Fallback::#default))).expect("defaults are few");
    quote!(Parameter { name: #name, default: #default, role: Role::#role })
}
