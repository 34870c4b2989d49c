//! Writes the Rust that connects the table of functions to `ops`.

use crate::scan::{Body, Function, split_type};
use crate::signature::{Kind, Parameter};
use quote::{ToTokens, format_ident, quote};
use serde_json::Value as Json;
use syn::{Type, parse_quote};

/// The distinct pieces of code that parameters refer to by number.
#[derive(Default)]
struct Pool(Vec<String>);

impl Pool {
    fn number(&mut self, item: impl ToString) -> usize {
        let item = item.to_string();
        self.0.iter().position(|known| *known == item).unwrap_or_else(|| {
            self.0.push(item);
            self.0.len() - 1
        })
    }
}

#[derive(Default)]
pub struct Glue {
    names: Pool,
    defaults: Pool,
    types: Pool,
}

impl Glue {
    pub fn table(&mut self, functions: &[Function]) -> String {
        let entries: Vec<_> = functions.iter().map(|function| self.entry(function)).collect();
        let parameters = functions.iter().flat_map(|function| &function.parameters);
        let parameters: Vec<_> = parameters.map(|parameter| self.parameter(parameter)).collect();
        let names = functions.iter().map(|function| &*function.name).collect::<Vec<_>>().join(",");
        let parameter_names = self.names.0.join(",");
        let most = functions.iter().map(|function| function.parameters.len()).max();
        let table = quote! {
            static ENTRIES: &[Entry] = &[#(#entries),*];
            static PARAMETERS: &[Parameter] = &[#(#parameters),*];
            const FUNCTION_NAMES: &str = #names;
            const PARAMETER_NAMES: &str = #parameter_names;
            pub(super) const MOST_PARAMETERS: usize = #most;
        };
        let defaults = self.defaults.0.join(",");
        format!(
            "{table} #[allow(clippy::approx_constant)] static DEFAULTS: &[Fallback] = &[{defaults}];"
        )
    }

    /// Lists the types that the table has used. `paths` leads to those of `ops`.
    pub fn parameter_types(&self, paths: &[String]) -> String {
        let is_used = |path: &&String| {
            let mut words = self.types.0.iter().flat_map(|text| text.split(' '));
            words.any(|word| path.ends_with(&format!("::{word}")))
        };
        let paths: String = paths.iter().filter(is_used).map(|path| format!("{path},")).collect();
        let row = |(n, text)| format!("Type{n}, take_{n}, lend_{n}: {text};");
        let rows: String = self.types.0.iter().enumerate().map(row).collect();
        format!("use {{{paths}}}; parameter_types! {{ {rows} }}")
    }

    fn entry(&mut self, function: &Function) -> impl ToTokens + use<> {
        let parameters = &function.parameters;
        let positional = parameters.iter().filter(|p| p.kind == Kind::Positional).count() as u8;
        let body = match &function.body {
            Body::Ufunc(op) => quote!(Body::Ufunc(Op::#op)),
            Body::Function { path, is_async } => {
                let mut slots = Vec::new();
                let mut arguments = Vec::new();
                for (position, parameter) in parameters.iter().enumerate() {
                    let slot = format_ident!("_{position}");
                    let rust_type = parameter.rust_type.as_ref();
                    arguments.extend(rust_type.map(|rust_type| self.argument(&slot, rust_type)));
                    slots.push(slot);
                }
                let (slots, call) = (quote!([#(#slots,)* ..]), quote!(#path(#(#arguments),*)));
                match is_async {
                    true => quote!(Body::Reading(|#slots| to_pending(Box::pin(#call)))),
                    false => quote!(Body::Immediate(|#slots| to_value(#call))),
                }
            }
        };
        let count = parameters.len() as u8;
        quote!(Entry { count: #count, positional: #positional, body: #body })
    }

    /// Moves an argument out of its slot, or lends it where the parameter borrows.
    fn argument(&mut self, slot: &syn::Ident, rust_type: &Type) -> impl ToTokens + use<> {
        let number = self.types.number(owned(rust_type).to_token_stream());
        let (take, lend) = (format_ident!("take_{number}"), format_ident!("lend_{number}"));
        match (rust_type, split_type(rust_type)) {
            (Type::Reference(_), _) => quote!(#slot.#lend()),
            (_, Some((_, Some(Type::Reference(_))))) => quote!(#slot.#lend().as_ref()),
            _ => quote!(#slot.#take()),
        }
    }

    fn parameter(&mut self, parameter: &Parameter) -> impl ToTokens + use<> {
        let role = match (parameter.kind, &parameter.rust_type) {
            (Kind::Rest, _) => quote!(Rest),
            (Kind::Unknown, _) => quote!(Unknown),
            (_, None) => quote!(Out),
            (_, Some(rust_type)) if quote!(#rust_type).to_string().contains("Target") => {
                quote!(Target)
            }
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
        let name = u16::try_from(self.names.number(&parameter.name)).expect("names are few");
        let default = self.defaults.number(quote!(Fallback::#default));
        let default = u8::try_from(default).expect("defaults are few");
        let rust_type = match &parameter.rust_type {
            None => quote!(None),
            Some(rust_type) => {
                let variant =
                    format_ident!("Type{}", self.types.number(owned(rust_type).to_token_stream()));
                quote!(Some(ParameterType::#variant))
            }
        };
        quote!(Parameter { name: #name, default: #default, role: Role::#role, rust_type: #rust_type })
    }
}

/// The type to which an argument is converted, for a parameter that may borrow it.
fn owned(rust_type: &Type) -> Type {
    match (rust_type, split_type(rust_type)) {
        (Type::Reference(reference), _) => match &*reference.elem {
            Type::Slice(syn::TypeSlice { elem, .. }) => parse_quote!(Vec<#elem>),
            Type::Path(path) if path.path.is_ident("str") => parse_quote!(String),
            other => other.clone(),
        },
        (_, Some((_, Some(Type::Reference(syn::TypeReference { elem, .. }))))) => {
            parse_quote!(Option<#elem>)
        }
        _ => rust_type.clone(),
    }
}
