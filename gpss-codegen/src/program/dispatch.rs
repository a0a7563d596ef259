//! The blocks, as functions with multiple entry points.
//!
//! Each function is a nest of labelled blocks around a `match`. Breaking to a label enters the code
//! at that GPSS block, which then falls through to the next.
//!
//! A small model is one function, inlined in the main loop. In a larger one, runs of blocks that
//! differ only in their literals share a function. If many blocks remain, single blocks share
//! functions too, and the rest is split into small functions, since compile time is superlinear in
//! a function's length.
//!
//! In a long line of stages, the unpredictable branch to the next stage dominates the run time.
//! Neither one body for all stages nor a function for each block avoids it.

use std::collections::HashMap;

use gpss_compiler::Plan;
use gpss_compiler::ir::{Constant, Operand, Operation, lower_block};
use gpss_compiler::model::Action;
use gpss_runtime::{Block, Verb};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::constant::Emit;
use super::operation::{Emitter, Scope, emit_label};
use super::template::{CodeTemplate, extract_templates};

/// The maximum number of blocks that are inlined in the main loop.
pub(super) const MAX_INLINED_BLOCKS: usize = 64;
const BLOCKS_PER_FUNCTION: usize = 32;
/// The minimum number of runs that share a function, and the minimum length of such a run.
const MIN_SHARED_COUNT: usize = 3;
/// Modules are optimised in parallel, and each has its own copy of what it inlines.
const MODULE_COUNT: usize = 4;

/// The generated block functions, and the entry point of each block.
struct BlockFunctions {
    is_inlined: bool,
    modules: [TokenStream; MODULE_COUNT],
    count: usize,
    /// The call expression of each function that the main loop dispatches to.
    dispatch_targets: Vec<TokenStream>,
    /// For each block: the index in `dispatch_targets`, the template row, and the offset from the
    /// first block of that row.
    locations: Vec<[u16; 3]>,
}

impl BlockFunctions {
    /// Adds a function with the body `code`, which can use `row` and `offset`, and returns its
    /// name.
    fn add_function(&mut self, code: TokenStream) -> Ident {
        let (name, inline) = (
            format_ident!("blocks_{}", self.count),
            if self.is_inlined { quote!(always) } else { quote!(never) },
        );
        self.modules[if self.is_inlined { 0 } else { self.count % MODULE_COUNT }].extend(quote! {
            #[inline(#inline)]
            pub(super) fn #name<G: Generator, H: Host>(sim: &mut Sim<G, H>, row: usize, offset: u16) -> ExecResult {
                let active_id = sim.get_active_id();
                #code
            }
        });
        self.count += 1;
        name
    }

    fn add_dispatch_target(&mut self, code: TokenStream, rows: &[&[Block]]) {
        for (row, blocks) in rows.iter().enumerate() {
            for block in *blocks {
                self.locations[block.index()] =
                    [self.dispatch_targets.len() as u16, row as u16, block.0 - blocks[0].0];
            }
        }
        let name = self.add_function(code);
        self.dispatch_targets.push(quote!(#name(sim, row as usize, offset)));
    }
}

/// Emits the expression that moves the active transaction from `block`, and the items that it needs.
/// The expression evaluates to `Ok` if the transaction falls through the last block.
pub(super) fn emit_dispatch(plan: &Plan) -> (TokenStream, TokenStream) {
    let blocks = plan.model.iter_blocks().map(|(block, _)| block);
    let reachable: Vec<Block> = blocks.filter(|&block| plan.get_block(block).reachable).collect();
    let runs = reachable.chunk_by(|&block, &next| block.next() == next && !is_run_end(plan, block));
    let runs: Vec<&[Block]> = runs.flat_map(|run| run.chunks(MAX_INLINED_BLOCKS)).collect();
    let mut shared = if reachable.len() > MAX_INLINED_BLOCKS {
        extract_run_templates(plan, &runs)
    } else {
        Vec::new()
    };
    let mut is_unshared = vec![true; plan.model.blocks.len() + 1];
    (shared.iter().flat_map(|template| template.members.concat()))
        .for_each(|block| is_unshared[block.index()] = false);
    let unshared: Vec<Block> =
        reachable.iter().copied().filter(|block| is_unshared[block.index()]).collect();

    let shared_count: usize = shared.iter().map(|template| template.members[0].len()).sum();
    let mut functions = BlockFunctions {
        is_inlined: unshared.len() + shared_count <= MAX_INLINED_BLOCKS,
        modules: Default::default(),
        count: 0,
        dispatch_targets: Vec::new(),
        locations: vec![[u16::MAX, 0, 0]; is_unshared.len()],
    };
    for template in &mut shared {
        let (emitter, run) = (Emitter::new(plan, Scope::Blocks), template.members[0]);
        let code = template.emit_code(|holes, lists| {
            let statements =
                lists.iter().map(|list| emitter.with_holes(holes).emit_operations(list));
            emit_labelled_nest(plan, run, statements)
        });
        functions.add_dispatch_target(code, &template.members);
    }
    add_unshared_blocks(plan, &unshared, &mut functions);

    let BlockFunctions { modules, dispatch_targets, locations, .. } = functions;
    let modules =
        modules.iter().enumerate().filter(|(_, items)| !items.is_empty()).map(|(index, items)| {
            let name = format_ident!("part_{index}");
            quote!(mod #name { use super::*; #items } use #name::*;)
        });
    if let ([call], [first, ..], true) = (&dispatch_targets[..], &unshared[..], shared.is_empty()) {
        let first = first.0;
        return (
            quote!({ let (row, offset) = (0u16, block.0.wrapping_sub(#first)); #call }),
            modules.collect(),
        );
    }
    let indices = (0..dispatch_targets.len()).map(Literal::usize_unsuffixed);
    let advance = quote!(match LOCATIONS.get(block.index()) {
        #(Some(&[#indices, row, offset]) => #dispatch_targets,)*
        _ => ExecResult::Ok(()),
    });
    let (count, locations) = (locations.len(), locations.emit());
    (advance, quote!(static LOCATIONS: [[u16; 3]; #count] = #locations; #(#modules)*))
}

/// Returns true if a transaction seldom falls through from `block` to the next.
fn is_run_end(plan: &Plan, block: Block) -> bool {
    matches!(
        plan.model[block].action,
        Action::Advance(_) | Action::Terminate(_) | Action::Jump { .. }
    )
}

/// Returns false for an EXECUTE, whose block numbers are patterns and cannot come from a table.
fn can_share(plan: &Plan, block: Block) -> bool {
    plan.model[block].verb != Verb::Execute
}

fn contains_block(function_blocks: &[Block], block: Block) -> bool {
    function_blocks.binary_search(&block).is_ok()
}

/// Returns true if the function of `function_blocks` can be entered at `block`.
fn is_entry(plan: &Plan, function_blocks: &[Block], block: Block) -> bool {
    plan.get_block(block).is_entry || !contains_block(function_blocks, Block(block.0 - 1))
}

/// Returns the operations of `block` in the function of `function_blocks`, and true if one of them
/// breaks to a label of that function.
fn lower_in_function(
    plan: &Plan,
    function_blocks: &[Block],
    block: Block,
) -> (Vec<Operation>, bool) {
    let (mut operations, mut may_break) = (lower_block(plan, block), false);
    // A jump forward in the same function needs neither the loop guard nor the scheduler.
    let mut localize_jump = |operation: &mut Operation| {
        if let Operation::Jump(Operand::Constant(Constant::Block(destination))) = *operation
            && block < destination
            && contains_block(function_blocks, destination)
            && !plan.get_block(block).may_yield
        {
            *operation = Operation::Goto(destination.index() - function_blocks[0].index());
            may_break = true;
        }
    };
    operations.iter_mut().for_each(|operation| operation.visit_operations(&mut localize_jump));
    if !contains_block(function_blocks, block.next()) {
        operations.push(Operation::Jump(block.next().into()));
    }
    (operations, may_break)
}

fn extract_run_templates<'r>(plan: &Plan, runs: &[&'r [Block]]) -> Vec<CodeTemplate<&'r [Block]>> {
    let candidates = runs.iter().filter(|run| {
        run.len() >= MIN_SHARED_COUNT && run.iter().all(|&block| can_share(plan, block))
    });
    let pieces = candidates.map(|&run| {
        let entries = Vec::from_iter(run.iter().map(|&block| is_entry(plan, run, block)));
        (run, entries, run.iter().map(|&block| lower_in_function(plan, run, block).0).collect())
    });
    extract_templates(pieces, MIN_SHARED_COUNT)
}

/// Adds the functions for the blocks that are in no shared run.
fn add_unshared_blocks(plan: &Plan, unshared: &[Block], functions: &mut BlockFunctions) {
    let emitter = Emitter::new(plan, Scope::Blocks);
    let chunks = unshared.chunks(if functions.is_inlined {
        MAX_INLINED_BLOCKS
    } else {
        BLOCKS_PER_FUNCTION
    });
    let mut calls = HashMap::new();
    if !functions.is_inlined {
        let blocks =
            chunks.clone().flat_map(|chunk| chunk.iter().map(move |&block| (chunk, block)));
        let pieces = blocks.filter_map(|(chunk, block)| {
            let (operations, may_break) = lower_in_function(plan, chunk, block);
            (can_share(plan, block) && !may_break).then(|| (block, (), vec![operations]))
        });
        for mut template in extract_templates(pieces, 2) {
            let code = template
                .emit_code(|holes, lists| emitter.with_holes(holes).emit_operations(&lists[0]));
            let name = functions.add_function(quote!(#code Ok(())));
            let members = template.members.iter().enumerate();
            calls.extend(members.map(|(row, &block)| (block, quote!(#name(sim, #row, 0)?;))));
        }
    }
    for chunk in chunks {
        let statements = chunk.iter().map(|&block| {
            let emit_inline = || emitter.emit_operations(&lower_in_function(plan, chunk, block).0);
            calls.remove(&block).unwrap_or_else(emit_inline)
        });
        let code = emit_labelled_nest(plan, chunk, statements);
        functions.add_dispatch_target(code, &[chunk]);
    }
}

/// Emits the `statements` of each of `function_blocks`, entered at `offset` blocks from the first.
fn emit_labelled_nest(
    plan: &Plan,
    function_blocks: &[Block],
    statements: impl Iterator<Item = TokenStream>,
) -> TokenStream {
    let get_entry = |&block: &Block| {
        let offset = block.0 - function_blocks[0].0;
        is_entry(plan, function_blocks, block).then(|| (offset, emit_label(offset.into())))
    };
    let (offsets, labels): (Vec<_>, Vec<_>) = function_blocks.iter().filter_map(get_entry).unzip();
    let mut code = quote!(match offset { #(#offsets => break #labels,)* _ => return Ok(()) });
    for (block, statements) in function_blocks.iter().zip(statements) {
        if let Some((_, label)) = get_entry(block) {
            code = quote!(#label: { #code });
        }
        code.extend(statements);
    }
    quote!(#code Ok(()))
}
