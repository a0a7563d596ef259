//! Code templates: operation lists that differ only in their numeric constants become one function
//! that reads those from a table.
//!
//! Similar stages of a model are then compiled once, and share branch predictor state.

use std::collections::HashMap;
use std::hash::Hash;
use std::mem::take;

use gpss_compiler::ir::{Constant, Operation, Real};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::constant::Emit;

/// The part of a constant that can come from a table.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Literal {
    Integer(u32),
    Real(Real),
}

/// Returns the literal of `constant` and the constructor that wraps it, and sets it to 0.
fn take_literal(constant: &mut Constant) -> Option<(Literal, fn() -> TokenStream)> {
    let (integer, constructor): (u32, fn() -> TokenStream) = match constant {
        Constant::Number(real) => return Some((Literal::Real(take(real)), TokenStream::new)),
        Constant::Integer(integer) => (take(integer), TokenStream::new),
        Constant::Index(index) => (take(index) as u32, TokenStream::new),
        Constant::Slot(slot) => (take(slot).0.into(), || quote!(Slot)),
        Constant::Block(block) => (take(block).0.into(), || quote!(Block)),
        Constant::Name(name) => (take(name).0, || quote!(Name)),
        Constant::Body(body) => (take(body).0, || quote!(Body)),
        Constant::Site(site) => (take(site).0, || quote!(Site)),
        _ => return None,
    };
    Some((Literal::Integer(integer), constructor))
}

fn visit_constants(lists: &mut [Vec<Operation>], visit: &mut dyn FnMut(&mut Constant)) {
    lists.iter_mut().flatten().for_each(|operation| operation.visit_constants(visit));
}

/// The expressions that replace the literals of a skeleton, by the address of each constant.
#[derive(Default)]
pub(super) struct Holes(HashMap<*const Constant, TokenStream>);

impl Holes {
    pub(super) fn find_expression(&self, constant: &Constant) -> Option<TokenStream> {
        self.0.get(&std::ptr::from_ref(constant)).cloned()
    }
}

/// Pieces of code that are equal except for their literals, each identified by a `K`.
pub(super) struct CodeTemplate<K> {
    /// A member's index is its row in the table of literals.
    pub(super) members: Vec<K>,
    /// The operation lists of every member, with each literal set to 0.
    skeleton: Vec<Vec<Operation>>,
    rows: Vec<Vec<Literal>>,
}

/// Groups `pieces` into templates, and returns those that have at least `min_count` members. Each
/// piece has a key, anything else that its code depends on, and its operation lists.
pub(super) fn extract_templates<K, Context: Hash + Eq>(
    pieces: impl IntoIterator<Item = (K, Context, Vec<Vec<Operation>>)>,
    min_count: usize,
) -> Vec<CodeTemplate<K>> {
    let (mut templates, mut indices) = (Vec::new(), HashMap::new());
    for (key, context, mut skeleton) in pieces {
        let mut row = Vec::new();
        visit_constants(&mut skeleton, &mut |constant| {
            row.extend(take_literal(constant).map(|(literal, _)| literal));
        });
        let index = *indices.entry((context, skeleton)).or_insert_with_key(|(_, skeleton)| {
            let skeleton = skeleton.clone();
            templates.push(CodeTemplate { members: Vec::new(), skeleton, rows: Vec::new() });
            templates.len() - 1
        });
        templates[index].members.push(key);
        templates[index].rows.push(row);
    }
    templates.retain(|template| template.members.len() >= min_count);
    templates
}

/// The distinct columns of a table of literals.
#[derive(Default)]
struct Table {
    integers: Vec<Vec<u32>>,
    reals: Vec<Vec<Real>>,
}

/// Returns the index of `column` in `columns`, and appends it if it is absent.
fn intern_column<T: PartialEq>(columns: &mut Vec<T>, column: T) -> usize {
    columns.iter().position(|other| *other == column).unwrap_or_else(|| {
        columns.push(column);
        columns.len() - 1
    })
}

impl Table {
    /// Returns the expression of a literal that has one of `literals` in each row.
    fn add_literals(&mut self, literals: impl Iterator<Item = Literal>) -> TokenStream {
        let (mut integers, mut reals) = (Vec::new(), Vec::new());
        literals.for_each(|literal| match literal {
            Literal::Integer(integer) => integers.push(integer),
            Literal::Real(real) => reals.push(real),
        });
        let Some(&base) = integers.iter().min() else {
            if reals.iter().all(|&real| real == reals[0]) {
                return reals[0].emit();
            }
            let index = intern_column(&mut self.reals, reals);
            return quote!(reals[#index]);
        };
        if integers.iter().all(|&integer| integer == base) {
            let literal = proc_macro2::Literal::u32_unsuffixed(base);
            return quote!(#literal);
        }
        // Literals that differ by a constant, such as the block numbers of one stage, share a column.
        let offsets = integers.iter().map(|integer| integer - base).collect();
        let name = format_ident!("offset_{}", intern_column(&mut self.integers, offsets));
        quote!((#name + #base) as _)
    }

    /// Emits the table, and the variables that hold the row whose index is in the variable `row`.
    fn emit_row_bindings(&self, row_count: usize) -> TokenStream {
        let rows = (0..row_count).map(|row| {
            let integers = self.integers.iter().map(|column| column[row]);
            let reals = self.reals.iter().map(|column| column[row].emit());
            quote!(([#(#integers),*], [#(#reals),*]))
        });
        // Clamping to each column's maximum lets the optimiser remove the bounds checks that depend
        // on it.
        let offsets = self.integers.iter().enumerate().map(|(index, column)| {
            let (name, max_offset) = (format_ident!("offset_{index}"), column.iter().max());
            quote!(let #name = if integers[#index] < #max_offset { integers[#index] } else { #max_offset };)
        });
        let (integer_count, real_count) = (self.integers.len(), self.reals.len());
        quote! {
            static ROWS: [([u32; #integer_count], [f64; #real_count]); #row_count] = [#(#rows),*];
            let (integers, reals) = &ROWS[row];
            #(#offsets)*
        }
    }
}

impl<K> CodeTemplate<K> {
    /// Emits code that executes the member whose index is in the variable `row`. `emit_lists` emits
    /// the operation lists.
    pub(super) fn emit_code(
        &mut self,
        emit_lists: impl FnOnce(&Holes, &[Vec<Operation>]) -> TokenStream,
    ) -> TokenStream {
        let (mut table, mut holes) = (Table::default(), Holes::default());
        visit_constants(&mut self.skeleton, &mut |constant| {
            if let Some((_, emit_constructor)) = take_literal(constant) {
                let column = holes.0.len();
                let literal = table.add_literals(self.rows.iter().map(|row| row[column]));
                let constructor = emit_constructor();
                holes.0.insert(std::ptr::from_ref(constant), quote!(#constructor(#literal)));
            }
        });
        let (bindings, code) =
            (table.emit_row_bindings(self.rows.len()), emit_lists(&holes, &self.skeleton));
        quote!(#bindings #code)
    }
}
