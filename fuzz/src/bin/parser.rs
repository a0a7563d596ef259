//! Any text compiles to diagnostics that render, and to code that parses as Rust.

#![no_main]

use gpss_codegen::{Item, emit_model, emit_outline};
use gpss_compiler::Options;
use gpss_fuzz::{compile_text, is_selected};

gpss_fuzz::use_text_mutations!();

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = Options { lenient: !bytes.len().is_multiple_of(4), ..Options::default() };
    let compilation = compile_text(&String::from_utf8_lossy(bytes), options);
    for diagnostic in &compilation.diagnostics {
        diagnostic.render(&compilation.sources, true, false);
    }
    // Code generation takes ten times as long, so it runs for one input in 31.
    if !is_selected(bytes, 31) {
        return;
    }
    let item = Item {
        attributes: Default::default(),
        visibility: Default::default(),
        name: syn::parse_quote!(Model),
        host: None,
        capacity: None,
        constants: Vec::new(),
        members: Vec::new(),
    };
    let code = match &compilation.plan {
        Ok(plan) => emit_model(plan, &item),
        Err(model) => {
            emit_outline(model, &[], &compile_text("", Options::default()).plan.unwrap(), &item)
        }
    };
    syn::parse2::<syn::File>(code).unwrap();
});
