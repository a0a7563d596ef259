//! The methods of `gpss::Model` that are also inherent methods, so that calling them needs no import.

use proc_macro2::TokenStream;
use quote::quote;

/// Defines the names and the code of the forwarders. Those in `runs` return the result of a run.
macro_rules! define_forwarders {
    (
        runs { $($run_doc:literal $run:ident($($run_argument:ident: $run_type:ty)?);)* }
        mutators { $($mutator_doc:literal $mutator:ident($($argument:ident: $type:ty)?);)* }
        accessors { $($doc:literal $accessor:ident($($input:ident: $input_type:ty)?) -> $result:ty $(where Self: $bound:path)?;)* }
    ) => {
        pub(super) const FORWARDER_NAMES: &[&str] = &[
            $(stringify!($run),)* $(stringify!($mutator),)* $(stringify!($accessor),)*
            "cancel_transaction", "save_snapshot", "load_snapshot",
        ];

        pub(super) fn emit_forwarders() -> TokenStream {
            quote! {
                $(#[doc = $run_doc]
                #[doc = "\n# Errors\n\nAs for the method of the same name in `gpss::Model`."]
                pub fn $run(&mut self $(, $run_argument: $run_type)?) -> ::core::result::Result<::gpss::Stop, ::gpss::Error> {
                    ::gpss::Model::$run(self $(, $run_argument)?)
                })*
                $(#[doc = $mutator_doc]
                pub fn $mutator(&mut self $(, $argument: $type)?) {
                    ::gpss::Model::$mutator(self $(, $argument)?)
                })*
                $(#[doc = $doc]
                #[must_use]
                pub fn $accessor(&self $(, $input: $input_type)?) -> $result $(where Self: $bound)? {
                    ::gpss::Model::$accessor(self $(, $input)?)
                })*
                /// Ends the transaction `number`, and frees its queues, storage units and facilities.
                ///
                /// # Errors
                ///
                /// As for the method of the same name in `gpss::Model`.
                pub fn cancel_transaction(&mut self, number: u64) -> ::core::result::Result<(), ::gpss::Error> {
                    ::gpss::Model::cancel_transaction(self, number)
                }
                ::gpss::__private::snapshot_methods!();
            }
        }
    };
}

define_forwarders! {
    runs {
        "Executes the model's commands through its last START."
        run();
        "Executes all the model's commands, and calls `on_report` wherever GPSS World would print a report."
        run_with(on_report: impl ::core::ops::FnMut(::gpss::Report<'_>));
        "START: runs until TERMINATE blocks have decremented the termination count from `count` to 0."
        start(count: u64);
        "Processes every event up to and including `time`."
        run_until(time: f64);
        "Processes all events of the next clock instant that has any."
        step();
        "Steps until `condition` holds, or no event is left."
        step_until(condition: impl ::core::ops::FnMut(&Self) -> bool);
        "Resumes a run that reached its step limit."
        resume();
    }
    mutators {
        "Limits each later run to approximately `steps` steps."
        set_budget(steps: u64);
        "RESET: resets the statistics."
        reset();
        "CLEAR: removes the transactions, and zeroes the clock, statistics and data."
        clear();
        "Restores the state immediately after construction."
        restart();
        "Restarts with random numbers from `seed`."
        reseed(seed: u64);
    }
    accessors {
        "Returns a copy that continues from the same state, with random numbers from `seed`."
        fork(seed: u64) -> Self where Self: ::core::clone::Clone;
        "Returns the absolute clock."
        clock() -> f64;
        "Returns the current results, which `Display` formats as the standard report."
        report() -> ::gpss::Report<'_>;
        "Returns a detailed description of the error that ended the last run, if any."
        explain() -> ::core::option::Option<::gpss::Explanation<'_>>;
        "Returns a description of what the transaction `number` waits for, if it exists."
        explain_wait(number: u64) -> ::core::option::Option<impl ::core::fmt::Display>;
    }
}
