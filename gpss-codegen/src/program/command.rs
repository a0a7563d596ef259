//! The code of the commands, and of the first arrivals.

use gpss_compiler::Plan;
use gpss_compiler::ir::{lower_command, lower_priming, lower_successor};
use gpss_compiler::model::Command;
use proc_macro2::TokenStream;
use quote::quote;

use super::constant::Emit;
use super::fragment::{Fragment, MAX_ITEMS_PER_FUNCTION};
use super::operation::{Emitter, Scope};
use super::template::extract_templates;

pub(super) fn emit_priming(plan: &Plan) -> TokenStream {
    let emitter = Emitter::new(plan, Scope::Routine);
    let arrivals =
        Vec::from_iter(lower_priming(plan).map(|arrival| emitter.emit_operations(&arrival)));
    if arrivals.len() <= MAX_ITEMS_PER_FUNCTION {
        return quote!(#(#arrivals)*);
    }
    let functions = (arrivals.chunks(MAX_ITEMS_PER_FUNCTION))
        .map(|chunk| Fragment::outline_as_function(quote!(#(#chunk)* Ok(())), None, quote!(())));
    quote!(#(#functions?;)*)
}

/// Emits a `match` arm for each GENERATE, which schedules the successor of its arrival.
pub(super) fn emit_successors(plan: &Plan) -> TokenStream {
    let emitter = Emitter::new(plan, Scope::Routine);
    let arms = plan.model.iter_blocks().filter_map(|(block, _)| {
        let (code, pattern) =
            (emitter.emit_operations(&lower_successor(plan, block)?), block.emit());
        Some(quote!(#pattern => { #code }))
    });
    arms.collect()
}

/// Emits a `match` on the command's `index` that evaluates to an `ExecResult<Directive>`. If there
/// are many commands, such as the INITIALs of a matrix, those that differ only in their literals
/// share a function.
pub(super) fn emit_commands(plan: &Plan) -> TokenStream {
    let (commands, emitter) = (&plan.model.commands, Emitter::new(plan, Scope::Routine));
    let lower = |index: usize| lower_command(plan, &commands[index].command);
    let emit_arm = |index| emitter.emit_operations(&lower(index));
    if commands.len() <= MAX_ITEMS_PER_FUNCTION {
        let (indices, arms) = (0..commands.len(), (0..commands.len()).map(emit_arm));
        return quote!(match index { #(#indices => { #arms })* _ => Ok(Directive::Done) });
    }
    // A function's points are a table already.
    let (unshared, shareable): (Vec<_>, Vec<_>) = (0..commands.len())
        .partition(|&index| matches!(commands[index].command, Command::Function { .. }));
    let shareable = shareable.into_iter().map(|index| (index, (), vec![lower(index)]));
    let shared = extract_templates(shareable, 1).into_iter().map(|mut template| {
        let code =
            template.emit_code(|holes, lists| emitter.with_holes(holes).emit_operations(&lists[0]));
        (code, template.members)
    });
    let (mut locations, mut arms) = (vec![[0; 2]; commands.len()], Vec::new());
    for (code, members) in
        shared.chain(unshared.into_iter().map(|index| (emit_arm(index), vec![index])))
    {
        let row = [quote!(row), quote!(usize)];
        let (arm, code) =
            (arms.len(), Fragment::outline_as_function(code, Some(row), quote!(Directive)));
        members.into_iter().enumerate().for_each(|(row, index)| locations[index] = [arm, row]);
        arms.push(quote!(Some(&[#arm, row]) => #code,));
    }
    let (count, locations) = (locations.len(), locations.emit());
    quote! {
        static COMMANDS: [[usize; 2]; #count] = #locations;
        match COMMANDS.get(index) { #(#arms)* _ => Ok(Directive::Done) }
    }
}
