//! Snapshots of the generated Rust, so that a change to the emitter shows its effect on the output.

use gpss_codegen::{Item, Member, Signature, TypedParameter, emit_model};
use gpss_compiler::{Dialect, File, Options, compile};
use quote::{format_ident, quote};

/// Returns the formatted expansion of the model `text` with `members`, which must have no diagnostics.
fn expand_model(text: &str, dialect: Dialect, members: Vec<Member>) -> String {
    let item = Item {
        attributes: quote!(),
        visibility: quote!(pub),
        name: format_ident!("Shop"),
        host: None,
        capacity: None,
        constants: Vec::new(),
        members,
    };
    let options =
        Options { dialect: Some(dialect), interface: item.to_interface().0, ..Options::default() };
    let compilation = compile(File::from_text("model", text, ""), &options);
    assert!(compilation.diagnostics.is_empty(), "{:#?}", compilation.diagnostics);
    let plan = compilation.plan.expect("a model with no diagnostics has a plan");
    prettyplease::unparse(
        &syn::parse2(emit_model(&plan, &item)).expect("the expansion is valid Rust"),
    )
}

fn create_member(name: &str, signature: Signature) -> Member {
    Member { attributes: quote!(), name: format_ident!("{name}"), signature }
}

#[test]
fn plain_model_matches_snapshot() {
    let text = "
        GENERATE  18,6
        QUEUE     Line
        SEIZE     Barber
        DEPART    Line
        ADVANCE   16,4
        RELEASE   Barber
        TERMINATE 1
        START     100
    ";
    insta::assert_snapshot!(expand_model(text, Dialect::World, Vec::new()));
}

#[test]
fn model_with_interface_matches_snapshot() {
    let text = "
        Order ADVANCE   (quote_delay(P$size) + setup_time)
              TERMINATE 1
    ";
    let parameters = vec![TypedParameter { name: format_ident!("size"), rust_type: quote!(u32) }];
    let members = vec![
        create_member(
            "setup_time",
            Signature::Input { rust_type: quote!(f64), default: quote!(2.5), array: None },
        ),
        create_member("order", Signature::Entry { parameters: parameters.clone() }),
        create_member(
            "quote_delay",
            Signature::Function { is_mutable: None, parameters, result: quote!(f64) },
        ),
    ];
    insta::assert_snapshot!(expand_model(text, Dialect::World, members));
}

#[test]
fn classic_model_matches_snapshot() {
    let text = "
       SIMULATE
       GENERATE  18,6
       ASSIGN    1,2,PH
 AGAIN SEIZE     1
       ADVANCE   5,2
       RELEASE   1
       LOOP      1PH,AGAIN
       TERMINATE 1
       START     100
       END
    ";
    insta::assert_snapshot!(expand_model(text, Dialect::V, Vec::new()));
}
