//! Tests that the macro and the interpreter follow the language's rules and agree with each other.
//!
//! The tests share one process, so they name files by absolute paths and leave the working
//! directory unchanged.

mod agreement;
#[path = "../../benches/builds/generator.rs"]
mod generator;
mod interpreter;
mod journal;
mod large_populations;
mod layers;
mod mutants;
#[path = "../../benches/builds/operands.rs"]
mod operands;
mod random;
mod rules;
