//! Fragments of generated code, and the rule that an argument must not borrow the simulation.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

/// The maximum number of commands, statements or arrivals in one function. Compile time is
/// superlinear in a function's length, and an unoptimised function allocates stack for all its
/// temporaries at once.
pub(super) const MAX_ITEMS_PER_FUNCTION: usize = 64;

/// A generated Rust expression.
#[derive(Clone)]
pub(super) struct Fragment {
    tokens: TokenStream,
    /// True if the expression borrows `sim`, and so cannot be an argument of one of `sim`'s
    /// methods.
    uses_sim: bool,
}

impl ToTokens for Fragment {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.tokens.to_tokens(tokens);
    }

    fn into_token_stream(self) -> TokenStream {
        self.tokens
    }
}

impl Fragment {
    pub(super) fn new_pure(tokens: impl ToTokens) -> Self {
        Self { tokens: tokens.into_token_stream(), uses_sim: false }
    }

    pub(super) fn new_stateful(tokens: TokenStream) -> Self {
        Self { tokens, uses_sim: true }
    }

    /// Wraps `tokens`, an expression that contains `parts` and evaluates them in order.
    pub(super) fn from_parts<'a>(
        parts: impl IntoIterator<Item = &'a Self>,
        tokens: TokenStream,
    ) -> Self {
        Self { tokens, uses_sim: parts.into_iter().any(|part| part.uses_sim) }
    }

    /// Emits code that evaluates `arguments` in order, then the expression that `call` builds from
    /// them, which may borrow `sim`.
    pub(super) fn bind_arguments(
        arguments: impl IntoIterator<Item = Self>,
        call: impl FnOnce(&[TokenStream]) -> TokenStream,
    ) -> Self {
        let (mut names, mut values) = (Vec::new(), Vec::new());
        let bind = |argument: Self| {
            if !argument.uses_sim {
                return argument.tokens;
            }
            let name = format_ident!("a{}", names.len());
            names.push(name.clone());
            values.push(argument);
            name.into_token_stream()
        };
        let call = call(&arguments.into_iter().map(bind).collect::<Vec<_>>());
        Self::new_stateful(if names.is_empty() {
            call
        } else {
            quote!(match (#(#values,)*) { (#(#names,)*) => #call })
        })
    }

    /// Moves `statements`, which return an `ExecResult` of `result`, to a function that is not inlined,
    /// and emits its call. They can use `sim` and `variable`, which is a name and its type.
    pub(super) fn outline_as_function(
        statements: TokenStream,
        variable: Option<[TokenStream; 2]>,
        result: TokenStream,
    ) -> Self {
        let (name, variable_type) =
            variable.map(|[name, variable_type]| (name, quote!(: #variable_type))).unzip();
        Self::new_stateful(quote!({
            #[inline(never)]
            fn outlined<G: Generator, H: Host>(sim: &mut Sim<G, H>, #name #variable_type) -> ExecResult<#result> { #statements }
            outlined(sim, #name)
        }))
    }
}
