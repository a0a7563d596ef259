//! Translates operations and operands to Rust.

use gpss_compiler::Plan;
use gpss_compiler::ir::{Intrinsic, Operand, Operation, Variable};
use gpss_runtime::Body;
use proc_macro2::{Ident, Punct, Spacing, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::constant::Emit;
use super::fragment::Fragment;
use super::template::Holes;

/// The kind of function that operations are emitted into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    /// A function of blocks, in which [`Operation::Goto`] has the offset of a block.
    Blocks,
    /// A function that is a whole command or body.
    Routine,
    /// One of the functions of a long procedure, which share its variables through a `frame`.
    RoutinePart,
}

#[derive(Clone, Copy)]
pub(super) struct Emitter<'a> {
    plan: &'a Plan,
    scope: Scope,
    /// The constants that shared code reads from a table.
    holes: Option<&'a Holes>,
}

/// Returns the label of the block at `offset` in its function.
pub(super) fn emit_label(offset: usize) -> TokenStream {
    let (apostrophe, name) = (Punct::new('\'', Spacing::Joint), format_ident!("block_{offset}"));
    quote!(#apostrophe #name)
}

pub(super) fn get_body_name(body: Body) -> Ident {
    format_ident!("body_{}", body.0)
}

pub(super) fn get_local_name(local: usize) -> Ident {
    format_ident!("local_{local}")
}

impl<'a> Emitter<'a> {
    pub(super) fn new(plan: &'a Plan, scope: Scope) -> Self {
        Self { plan, scope, holes: None }
    }

    pub(super) fn with_holes(self, holes: &'a Holes) -> Self {
        Self { holes: Some(holes), ..self }
    }

    pub(super) fn emit_operations(self, operations: &[Operation]) -> TokenStream {
        operations.iter().map(|operation| self.emit_operation(operation)).collect()
    }

    fn emit_operation(self, operation: &Operation) -> TokenStream {
        match operation {
            Operation::Evaluate(operand) => {
                let operand = self.emit_operand(operand);
                quote!(#operand;)
            }
            Operation::Assign(variable, value) => self.emit_assignment(variable, value),
            Operation::Branch(condition, if_true, if_false) => {
                let (condition, if_true) =
                    (self.emit_operand(condition), self.emit_operations(if_true));
                let if_false = (!if_false.is_empty()).then(|| self.emit_operations(if_false));
                let if_false = if_false.map(|if_false| quote!(else { #if_false }));
                quote!(if #condition { #if_true } #if_false)
            }
            Operation::Switch(block, cases) => {
                let block = self.emit_operand(block);
                let cases = cases.iter().map(|(block, operations)| {
                    let (pattern, operations) = (block.emit(), self.emit_operations(operations));
                    quote!(#pattern => { #operations })
                });
                quote!(match #block { #(#cases)* other => return Err(sim.fail_execute_target(other)) })
            }
            Operation::Jump(block) => {
                let block = self.emit_operand(block);
                quote!(return Err(BlockExit::Goto(#block));)
            }
            Operation::Goto(offset) if self.scope == Scope::Blocks => {
                let label = emit_label(*offset);
                quote!(break #label;)
            }
            Operation::Goto(index) => {
                let next = self.emit_frame_variable(quote!(next));
                quote!(#next = #index; continue;)
            }
            Operation::Return(result) => match self.emit_operand(result) {
                result if self.scope == Scope::RoutinePart => quote!(return Ok(Some(#result));),
                result => quote!(return Ok(#result);),
            },
        }
    }

    pub(super) fn emit_frame_variable(self, name: impl ToTokens) -> TokenStream {
        if self.scope == Scope::RoutinePart { quote!(frame.#name) } else { quote!(#name) }
    }

    fn emit_assignment(self, variable: &Variable, value: &Operand) -> TokenStream {
        let (name, value) = (self.emit_variable_name(variable), self.emit_operand(value));
        match variable {
            Variable::Entity | Variable::Scanned => quote!(let #name = #value;),
            Variable::Local(_, None) => quote!(#name = #value;),
            Variable::Local(_, Some(offset)) => {
                let offset = self.emit_operand(offset);
                quote!({ let offset = #offset; #name[offset] = #value; })
            }
        }
    }

    fn emit_variable_name(self, variable: &Variable) -> TokenStream {
        match *variable {
            Variable::Entity => quote!(entity),
            Variable::Scanned => quote!(scanned),
            Variable::Local(local, _) => self.emit_frame_variable(get_local_name(local)),
        }
    }

    fn emit_operands(self, operands: &[Operand]) -> Vec<Fragment> {
        operands.iter().map(|operand| self.emit_operand(operand)).collect()
    }

    fn emit_operand(self, operand: &Operand) -> Fragment {
        match operand {
            Operand::Constant(constant) => {
                let hole = self.holes.and_then(|holes| holes.find_expression(constant));
                Fragment::new_pure(hole.unwrap_or_else(|| constant.emit()))
            }
            Operand::Variable(variable @ Variable::Local(_, Some(offset))) => {
                let (name, offset) = (self.emit_variable_name(variable), self.emit_operand(offset));
                Fragment::new_stateful(quote!(#name[#offset]))
            }
            Operand::Variable(variable) => Fragment::new_pure(self.emit_variable_name(variable)),
            Operand::Optional(None) => Fragment::new_pure(quote!(None)),
            Operand::Optional(Some(value)) => {
                let value = self.emit_operand(value);
                Fragment::from_parts([&value], quote!(Some(#value)))
            }
            Operand::Slice(items) => {
                let items = self.emit_operands(items);
                Fragment::from_parts(&items, quote!(&[#(#items),*]))
            }
            Operand::Deferred(value) => {
                let value = self.emit_operand(value);
                Fragment::new_pure(quote!(|sim| Ok(#value)))
            }
            Operand::DeferredScan(value) => {
                let value = self.emit_operand(value);
                Fragment::new_pure(quote!(|sim, scanned| Ok(#value)))
            }
            Operand::UnlessZero(operands) => {
                let [first, second] = operands.each_ref().map(|operand| self.emit_operand(operand));
                Fragment::new_stateful(quote!(match #first { 0.0 => #second, number => number }))
            }
            Operand::Choice(index, numbers) => {
                let (index, indices) = (self.emit_operand(index), 0..numbers.len());
                let numbers = self.emit_operands(numbers);
                Fragment::new_stateful(quote!(match #index { #(#indices => #numbers,)* _ => 0.0 }))
            }
            Operand::Call(intrinsic, arguments) => {
                emit_call(*intrinsic, self.emit_operands(arguments))
            }
            Operand::BodyCall(body, arguments) => {
                let function = get_body_name(*body);
                Fragment::bind_arguments(
                    self.emit_operands(arguments),
                    |arguments| quote!(#function(sim #(, #arguments)*)?),
                )
            }
            Operand::ComputedBodyCall(body) => Fragment::bind_arguments(
                [self.emit_operand(body)],
                |body| quote!(evaluate(sim, #(#body)*)?),
            ),
            Operand::HostCall(function, arguments) => {
                let method = crate::api::get_host_method_name(*function);
                let changes_host = self.plan.model.interface.functions[*function].changes_host;
                let notification = changes_host.then(|| quote!(sim.notify_host_change();));
                Fragment::bind_arguments(
                    self.emit_operands(arguments),
                    |arguments| quote!({ let result = sim.host.#method([#(#arguments),*]); #notification sim.check(result)? }),
                )
            }
        }
    }
}

/// What an intrinsic calls, by the section of its table.
enum Callee {
    Fallible(TokenStream),
    Refusable(TokenStream),
    Infallible(TokenStream),
    Function(TokenStream),
    Constant(TokenStream),
    Interpreted,
}

macro_rules! define_get_callee {
    (
        fallible { $($fallible:ident = $fallible_method:ident $_f:tt -> $_fr:ty;)* }
        refusable { $($refusable:ident = $refusable_method:ident $_r:tt -> $_rr:ty;)* }
        infallible { $($infallible:ident = $infallible_method:ident $_i:tt -> $_ir:ty;)* }
        functions { $($function:ident = $($function_path:ident)::+ ($($_p:tt)*) -> $_pr:ty;)* }
        constants { $($constant:ident = $($constant_path:ident)::+ => $_c:ty;)* }
        interpreted { $($interpreted:ident = $_name:ident $_n:tt -> $_nr:ty;)* }
    ) => {
        fn get_callee(intrinsic: Intrinsic) -> Callee {
            match intrinsic {
                $(Intrinsic::$fallible => Callee::Fallible(quote!($fallible_method)),)*
                $(Intrinsic::$refusable => Callee::Refusable(quote!($refusable_method)),)*
                $(Intrinsic::$infallible => Callee::Infallible(quote!($infallible_method)),)*
                $(Intrinsic::$function => Callee::Function(quote!($($function_path)::+)),)*
                $(Intrinsic::$constant => Callee::Constant(quote!($($constant_path)::+)),)*
                $(Intrinsic::$interpreted)|* => Callee::Interpreted,
            }
        }
    };
}

gpss_compiler::with_intrinsics!(define_get_callee);

/// Emits a call of `intrinsic`. Restating the active transaction and the attempted block changes
/// nothing, but lets the optimiser treat them as known, whatever the operands have called.
fn emit_call(intrinsic: Intrinsic, arguments: Vec<Fragment>) -> Fragment {
    let receiver = match intrinsic {
        Intrinsic::EnterBlock => quote!(sim.assume_active(active_id)),
        _ => quote!(sim),
    };
    match get_callee(intrinsic) {
        Callee::Fallible(method) => {
            Fragment::bind_arguments(arguments, |arguments| quote!(sim.#method(#(#arguments),*)?))
        }
        Callee::Infallible(method) => Fragment::bind_arguments(
            arguments,
            |arguments| quote!(#receiver.#method(#(#arguments),*)),
        ),
        Callee::Refusable(method) => Fragment::bind_arguments(arguments, |arguments| {
            let (block, arguments) = (&arguments[0], &arguments[1..]);
            quote!({ sim.assume_active(active_id).begin_entry_attempt(#block); sim.#method(#(#arguments),*)? })
        }),
        Callee::Function(path) => Fragment::from_parts(&arguments, quote!(#path(#(#arguments),*))),
        Callee::Constant(path) => Fragment::new_pure(path),
        Callee::Interpreted => Fragment::new_pure(quote!(::core::compile_error!(
            "only the `gpss` command can run this"
        ))),
    }
}
