//! Variables, functions and procedures, each as a Rust function.
//!
//! GOTO can jump anywhere, so a procedure is a loop over the runs of statements between its labels.
//! A long procedure is split into several functions, which share its variables through a `frame`.

use std::collections::BTreeSet;

use gpss_compiler::Plan;
use gpss_compiler::ir::{Operation, Routine, lower_body};
use gpss_compiler::model::BodyKind;
use gpss_runtime::Body;
use proc_macro2::TokenStream;
use quote::quote;

use super::constant::Emit;
use super::dispatch::MAX_INLINED_BLOCKS;
use super::fragment::{Fragment, MAX_ITEMS_PER_FUNCTION};
use super::operation::{Emitter, Scope, get_body_name, get_local_name};

/// Emits the function that dispatches on a `Body` at run time, and the function of each reachable
/// body.
pub(super) fn emit_bodies(plan: &Plan) -> TokenStream {
    let formulas = (plan.model.iter_bodies())
        .filter(|(_, definition)| !matches!(definition.kind, BodyKind::Procedure(_)))
        .map(|(body, _)| {
            let (pattern, name) = (body.emit(), get_body_name(body));
            quote!(#pattern => #name(sim),)
        });
    let functions = (plan.model.iter_bodies())
        .filter(|(body, _)| plan.bodies[body.index()].reachable)
        .map(|(body, _)| emit_body_function(plan, body));
    quote! {
        fn evaluate<G: Generator, H: Host>(sim: &mut Sim<G, H>, body: Body) -> ExecResult<f64> {
            match body { #(#formulas)* _ => Ok(0.0) }
        }
        #(#functions)*
    }
}

fn emit_value_type(is_value: bool) -> TokenStream {
    if is_value { quote!(Value) } else { quote!(f64) }
}

fn emit_body_function(plan: &Plan, body: Body) -> TokenStream {
    let (name, mut routine) = (get_body_name(body), lower_body(plan, body));
    let (result, code) =
        (emit_value_type(routine.returns_value), emit_statements(plan, &mut routine));
    let arguments = (0..routine.arity).map(get_local_name);
    let types = routine.locals.iter().map(|local| emit_value_type(local.is_value));
    let code = match routine.is_depth_limited {
        true => quote!(sim.enter_call()?; let result = (|| { #code })(); sim.exit_call(result)),
        false => code,
    };
    // In a large model, a copy for each caller would take long to compile.
    let inline = match () {
        () if plan.model.bodies.len() > MAX_ITEMS_PER_FUNCTION && routine.is_depth_limited => {
            quote!(#[inline(never)])
        }
        () if plan.model.blocks.len() > MAX_INLINED_BLOCKS => quote!(),
        () => quote!(#[inline]),
    };
    quote! {
        #inline
        fn #name<G: Generator, H: Host>(sim: &mut Sim<G, H> #(, mut #arguments: #types)*) -> ExecResult<#result> { #code }
    }
}

/// Returns the start and end of each run of statements that is entered only at its start.
fn find_runs(statements: &mut [Operation]) -> Vec<[usize; 2]> {
    let len = statements.len();
    let mut starts = BTreeSet::from_iter((0..len).step_by(MAX_ITEMS_PER_FUNCTION).chain([len]));
    for statement in statements {
        statement.visit_operations(&mut |operation| {
            if let Operation::Goto(index) = *operation {
                starts.insert(index);
            }
        });
    }
    Vec::from_iter(starts).array_windows().copied().collect()
}

/// Returns the type and the initial value of each local of `routine`.
fn emit_locals(routine: &Routine) -> (Vec<TokenStream>, Vec<TokenStream>) {
    let locals = routine.locals.iter().enumerate().map(|(index, local)| {
        let (name, cell_type) = (get_local_name(index), emit_value_type(local.is_value));
        let unassigned = if local.is_value { quote!(Value::Unspecified) } else { quote!(f64::NAN) };
        match local.element_count {
            _ if index < routine.arity => (cell_type, quote!(#name)),
            None => (cell_type, unassigned),
            Some(count) => (quote!([#cell_type; #count]), quote!([#unassigned; #count])),
        }
    });
    locals.unzip()
}

fn emit_statements(plan: &Plan, routine: &mut Routine) -> TokenStream {
    let is_split = routine.statements.len() > MAX_ITEMS_PER_FUNCTION;
    let emitter = Emitter::new(plan, if is_split { Scope::RoutinePart } else { Scope::Routine });
    if let ([Operation::Return(_)], []) = (&routine.statements[..], &routine.locals[..]) {
        return emitter.emit_operations(&routine.statements);
    }
    let (runs, next) =
        (find_runs(&mut routine.statements), emitter.emit_frame_variable(quote!(next)));
    let emit_run = |&[start, end]: &[usize; 2]| {
        let statements = emitter.emit_operations(&routine.statements[start..end]);
        quote!(#start => { #statements #next = #end; })
    };
    let (names, (types, values)) =
        (Vec::from_iter((0..routine.locals.len()).map(get_local_name)), emit_locals(routine));
    let zero = if routine.returns_value { quote!(Value::Number(0.0)) } else { quote!(0.0) };
    if !is_split {
        let runs = runs.iter().map(emit_run);
        return quote! {
            #(let mut #names = #values;)*
            let mut next = 0usize;
            loop { match next { #(#runs)* _ => return Ok(#zero) } }
        };
    }
    // Each function returns the procedure's result, or `None` if execution continues in another.
    let get_part = |&[start, _]: &[usize; 2]| start / MAX_ITEMS_PER_FUNCTION;
    let arms = runs.chunk_by(|first, second| get_part(first) == get_part(second)).map(|runs| {
        let ([start, _], [_, end], runs) =
            (runs[0], runs[runs.len() - 1], runs.iter().map(emit_run));
        let result = emit_value_type(routine.returns_value);
        let call = Fragment::outline_as_function(
            quote!(loop { match #next { #(#runs)* _ => return Ok(None) } }),
            Some([quote!(frame), quote!(&mut Frame)]),
            quote!(::core::option::Option<#result>),
        );
        quote!(#start..#end => #call,)
    });
    quote! {
        struct Frame { next: usize, #(#names: #types,)* }
        let frame = &mut Frame { next: 0, #(#names: #values,)* };
        loop {
            let result = match frame.next { #(#arms)* _ => return Ok(#zero) };
            if let Some(result) = result? { return Ok(result); }
        }
    }
}
