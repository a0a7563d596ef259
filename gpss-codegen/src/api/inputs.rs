//! Converts the host's values to numbers. This code is outside the hidden module, so that the user's
//! types and constants are in scope.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::interface::locate_at;
use super::{ArrayType, Item, Signature};

/// Emits the number for `value`. A type that is not numeric, `bool` or a fieldless enum is an error
/// at `location`.
pub(super) fn emit_number(value: &TokenStream, location: &TokenStream) -> TokenStream {
    let span = locate_at(location);
    let local = Ident::new("value", Span::mixed_site().located_at(span));
    quote_spanned!(span=> {
        let #local = #value;
        #[allow(trivial_numeric_casts, clippy::all, clippy::pedantic, clippy::restriction)]
        ::gpss::__private::select_number(::gpss::__private::find_float(&#local), #local as i128)
    })
}

/// Emits the `ArraySource` of the variable `values`.
pub(super) fn emit_array_source(values: &TokenStream, array: &ArrayType) -> TokenStream {
    let index = Ident::new("index", Span::mixed_site());
    let number = emit_number(&quote!(#values[#index]), &array.element);
    quote!((#values.len(), &|#index: usize| #number))
}

/// Emits the statements that declare the values of `signature` to `inputs`.
fn emit_member_declarations(signature: &Signature, inputs: &Ident) -> TokenStream {
    let declare_argument = |rust_type: &TokenStream| quote!(#inputs.add_scalar::<#rust_type>(0.0););
    let value = Ident::new("default", Span::mixed_site()).into_token_stream();
    match signature {
        Signature::Input { rust_type, default, array: None } => {
            let number = emit_number(&value, rust_type);
            quote!(let #value: #rust_type = #default; #inputs.add_scalar::<#rust_type>(#number);)
        }
        Signature::Input { rust_type, default, array: Some(array) } => {
            let (ArrayType { element, max_len, is_slice }, source) =
                (array, emit_array_source(&value, array));
            let min_len = if *is_slice { &quote!(0) } else { max_len };
            quote!(let #value: #rust_type = #default; #inputs.add_array::<#element>([#min_len, #max_len], #source);)
        }
        Signature::Savevalue => declare_argument(&quote!(f64)),
        Signature::Switch => declare_argument(&quote!(bool)),
        Signature::Entry { parameters } => {
            let parameters =
                parameters.iter().map(|parameter| declare_argument(&parameter.rust_type));
            [declare_argument(&quote!(f64))].into_iter().chain(parameters).collect()
        }
        Signature::Function { .. } => quote!(),
    }
}

/// Emits the inputs' types and defaults, the model's Rust expressions, and the capacities that only
/// rustc can evaluate.
pub(super) fn emit_declarations(item: &Item) -> TokenStream {
    let (module, inputs) = (item.get_module_name(), Ident::new("inputs", Span::mixed_site()));
    let members =
        item.members.iter().map(|member| emit_member_declarations(&member.signature, &inputs));
    let constants = item.constants.iter().map(|group| {
        let mut block = Group::new(Delimiter::Brace, group.stream());
        block.set_span(group.span());
        emit_number(&quote!(const #block), &group.stream())
    });
    let max_lens =
        Vec::from_iter(item.members.iter().filter_map(|member| match &member.signature {
            Signature::Input { array, .. } => Some(&array.as_ref()?.max_len),
            _ => None,
        }));
    let element_count = max_lens.first().map(|first| {
        quote_spanned!(locate_at(first)=> const ELEMENT_COUNT: usize = ::gpss::__private::count_input_elements(&[#(#max_lens),*]);)
    });
    let capacity = item.capacity.iter().map(|capacity| {
        quote_spanned! {locate_at(capacity)=>
            #[allow(trivial_numeric_casts, unused_parens, clippy::all, clippy::pedantic, clippy::restriction)]
            const CAPACITY: usize = ::gpss::__private::check_capacity((#capacity) as i128);
        }
    });
    quote! {
        impl #module::GeneratedProgram<(), ()> {
            #element_count
            #(#capacity)*

            #[allow(unused_variables)]
            fn declare_values(#inputs: &mut ::gpss::__private::InputDeclarations<'_>) {
                #(#members)*
                #(#inputs.add_scalar::<f64>(#constants);)*
            }
        }
    }
}
