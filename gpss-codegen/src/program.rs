//! The hidden module: a model's layout, its metadata, and its operation lists as Rust.

mod body;
mod command;
mod constant;
mod dispatch;
mod fragment;
mod layout;
mod metadata;
mod network;
mod operation;
mod template;

use gpss_compiler::Plan;
use proc_macro2::TokenStream;
use quote::quote;

use crate::api::{self, Item};

/// Generates the hidden module that implements the runtime's `Program` for `plan`.
pub(crate) fn emit_module(plan: &Plan, item: &Item) -> TokenStream {
    let module = item.get_module_name();
    let (layout, metadata) = (layout::emit_layout(plan, item), metadata::emit_metadata(plan));
    let (advance, block_functions) = dispatch::emit_dispatch(plan);
    let (prime, commands) = (command::emit_priming(plan), command::emit_commands(plan));
    let successors = command::emit_successors(plan);
    let bodies = body::emit_bodies(plan);
    let host_trait = api::emit_host_trait(item);
    quote! {
        #[doc(hidden)]
        #[allow(unreachable_code, unreachable_pub, unused, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        mod #module {
            use ::gpss::__private::*;

            #host_trait

            pub struct GeneratedProgram<G, H>(pub PhantomData<fn() -> (G, H)>);

            type Sim<G, H> = Simulation<GeneratedProgram<G, H>>;

            impl<G, H> Clone for GeneratedProgram<G, H> {
                fn clone(&self) -> Self {
                    Self(PhantomData)
                }
            }

            #layout
            #metadata

            impl<G: Generator, H: Host> Program for GeneratedProgram<G, H> {
                type Layout = Self;

                fn get_metadata(&self) -> &dyn ModelMetadata {
                    &METADATA
                }

                fn clone_metadata(&self) -> &'static StaticMetadata {
                    &METADATA
                }

                fn declare_inputs(&self, inputs: &mut InputDeclarations<'_>) {
                    GeneratedProgram::declare_values(inputs);
                }

                fn generate_successor(&self, sim: &mut Sim<G, H>, block: Block) -> ExecResult {
                    match block { #successors _ => {} }
                    Ok(())
                }

                #[inline(always)]
                fn execute_blocks(&self, sim: &mut Sim<G, H>, block: Block) -> BlockExit {
                    match #advance {
                        Ok(()) => sim.fail_past_last_block(),
                        Err(exit) => exit,
                    }
                }

                fn prime_generators(&self, sim: &mut Sim<G, H>) -> ExecResult {
                    #prime
                    Ok(())
                }

                fn execute_command(&self, sim: &mut Sim<G, H>, index: usize, _: &mut dyn FnMut(Report<'_>)) -> ExecResult<Directive> {
                    #commands
                }

                fn evaluate(&self, sim: &mut Sim<G, H>, body: Body) -> ExecResult<f64> {
                    evaluate(sim, body)
                }
            }

            #block_functions
            #bodies
        }
    }
}
