//! GPSS, the discrete-event simulation language, compiled to Rust.
//!
//! In GPSS, *transactions* (customers, jobs, packets) move through a list of *blocks*, compete for
//! resources and wait in queues, and statistics are collected automatically. The [`gpss!`] macro
//! checks such a model at compile time and generates a struct that runs it. If GPSS is new to you,
//! start with the [tutorial](manual::tutorial); the [`manual`] has the complete reference.
//!
//! # Define and run a model
//!
//! ```
//! gpss::gpss! {
//!     pub model Barbershop {
//!         GENERATE  18,6      // A customer arrives every 18 ± 6 minutes,
//!         QUEUE     Line
//!         SEIZE     Barber    // waits for the barber,
//!         DEPART    Line
//!         ADVANCE   16,4      // and has a haircut of 16 ± 4 minutes.
//!         RELEASE   Barber
//!         TERMINATE 1
//!         START     100       // The run ends after 100 customers.
//!     }
//! }
//!
//! let mut shop = Barbershop::seeded(7);
//! shop.run()?;
//! println!("{}", shop.report());
//! assert!(shop.facilities().barber.utilization() > 0.8);
//! # Ok::<(), gpss::Error>(())
//! ```
//!
//! The same seed always produces the same run. `Barbershop::gpss_world()` instead
//! [reproduces GPSS World](manual::compatibility). A model can also come from a string or a file.
//!
//! # Read the results
//!
//! Each name in the model is a field, as in `shop.queues().line.mean_wait()`, so a misspelt name
//! does not compile. The fields are the views in [`results`]. A [`Report`] finds the same views by
//! name or number at run time, and displays as the standard GPSS report.
//!
//! # Set inputs and control the run
//!
//! Inputs are declared like function parameters. The methods of [`Model`] run, pause, reset and
//! copy a simulation. A run returns a [`Stop`] with the reason that it ended, or an [`Error`] with
//! the source line, block, transaction and time.
//!
//! ```
//! gpss::gpss! {
//!     model Bank(tellers: u32 = 2) {
//!         Tellers STORAGE   2
//!                 GENERATE  (Exponential(1,0,5))
//!                 ENTER     Tellers
//!                 ADVANCE   8,2
//!                 LEAVE     Tellers
//!                 TERMINATE 1
//!     }
//! }
//!
//! let mut bank = Bank::seeded(1).tellers(3);
//! bank.run_until(100.0)?; // Warm up,
//! bank.reset(); // and discard the statistics so far.
//!
//! let mut larger_bank = bank.clone(); // A clone has the same future arrivals.
//! larger_bank.set_tellers(6)?;
//! for model in [&mut bank, &mut larger_bank] {
//!     assert_eq!(model.start(1_000)?, gpss::Stop::TerminationCount);
//! }
//! assert!(larger_bank.storages().tellers.utilization() < bank.storages().tellers.utilization());
//! let error = gpss::Model::set_input(&mut bank, "tellers", 2.5).unwrap_err();
//! assert_eq!(error.input(), Some("tellers"));
//! # Ok::<(), gpss::Error>(())
//! ```
//!
//! # Connect the model to an application
//!
//! A [`host` block](gpss!#inputs-and-host-items) lets Rust code create transactions and set model
//! data, and lets the model call Rust functions. A [`Host`] receives each [`Event`] of a run and
//! can cancel it. [`Observer`] passes the events to a closure, and [`Trace`] writes them as text.
//! See [embedding](manual::embedding).
//!
//! # Run experiments
//!
//! One run is one random sample. An [`Experiment`] runs replications in parallel, sweeps inputs,
//! and estimates every statistic with a confidence interval.
//!
//! # Cargo features
//!
//! | Feature | Enables |
//! |---|---|
//! | `std` (default) | Data streams, [`Trace`], and the journal on standard error. Implies `alloc` |
//! | `encodings` (default) | Model files in other encodings than UTF-8, and data files in UTF-16 |
//! | `binary-files` (default) | Model files in GPSS World's binary format, or RTF. Implies `encodings` |
//! | `alloc` | Models on the heap. Without it, every model must be [`inline`](gpss!#options) |
//! | `serde` | `Serialize` for [`Report`] and its views, and storage of experiment results. With `std`, also [snapshots](manual::embedding#snapshots) |
//! | `experiments` | [`Experiment`]. Implies `std` |
//! | `html` | Experiment results as an HTML page. Implies `experiments` |
//! | `manual` | Links between the pages of the [`manual`] in `cargo doc`. Adds no code |
//!
#![cfg_attr(not(feature = "experiments"), doc = "[`Experiment`]: manual::experiments")]
#![cfg_attr(not(feature = "std"), doc = "[`Trace`]: manual::embedding")]
#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

#[cfg(feature = "experiments")]
pub mod experiment;
#[cfg(feature = "std")]
mod files;
#[cfg(feature = "alloc")]
mod heap;
mod hosts;
#[cfg(any(doc, doctest))]
pub mod manual;
#[cfg(feature = "alloc")]
mod recycled;
mod reservation;

#[cfg(feature = "experiments")]
pub use experiment::Experiment;
#[cfg_attr(any(doc, doctest), doc = include_str!("macro_reference.md"))]
pub use gpss_macros::gpss;
pub use gpss_runtime::{
    Detail, EndCause, Error, ErrorKind, Event, Explanation, Generator, GpssWorld, Host, Kind,
    Model, Replicable, Report, Scalar, Seeded, Stop, Text, Until, Value, ValueError, Verb, results,
};
#[cfg(all(feature = "std", feature = "serde"))]
pub use gpss_runtime::{Snapshot, SnapshotError};
#[cfg(feature = "std")]
pub use hosts::Trace;
pub use hosts::{Console, Observer};

/// Support for generated code. Not public API.
#[doc(hidden)]
pub mod __private {
    pub use core::clone::Clone;
    pub use core::convert::From;
    pub use core::marker::PhantomData;
    pub use core::ops::FnMut;
    pub use core::option::Option::{None, Some};
    pub use core::result::Result::{Err, Ok};

    pub use gpss_runtime::*;

    pub use crate::reservation::try_reserve_model;

    /// The pages from which the language server takes its help.
    pub mod manual_pages {
        pub const BLOCKS: &str = include_str!("../docs/blocks.md");
        pub const CLASSIC: &str = include_str!("../docs/classic.md");
        pub const COMMANDS: &str = include_str!("../docs/commands.md");
        pub const PLUS: &str = include_str!("../docs/plus.md");
        pub const SNAS: &str = include_str!("../docs/snas.md");
    }

    #[cfg(feature = "std")]
    pub use crate::files::Files;
    pub use crate::{
        __diagram_nodes as diagram_nodes, __files as files, __heap as heap, __items as items,
        __snapshot_methods as snapshot_methods,
    };
    #[cfg(feature = "alloc")]
    pub use crate::{heap::Heap, recycled::Recycled};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __items {
    ($($items:tt)*) => { $($items)* };
}

#[cfg(feature = "alloc")]
#[doc(hidden)]
#[macro_export]
macro_rules! __heap {
    ($store:ident<$item:ty>) => { $crate::__private::$store<$item> };
}

#[cfg(not(feature = "alloc"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __heap {
    ($store:ty) => {
        ::core::compile_error!("this model requires heap allocation: enable the `alloc` feature of `gpss`, or add `#[gpss(inline, capacity = ..)]`")
    };
}

#[cfg(feature = "std")]
#[doc(hidden)]
#[macro_export]
macro_rules! __files {
    () => {
        $crate::__private::Files
    };
}

#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __files {
    () => {
        ::core::compile_error!("this model accesses files: enable the `std` feature of `gpss`")
    };
}

#[cfg(all(feature = "std", feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __snapshot_methods {
    () => {
        /// Returns the model's state, apart from its host and its budget.
        ///
        /// # Errors
        ///
        /// As for the method of the same name in `gpss::Model`.
        pub fn save_snapshot(
            &self,
        ) -> ::core::result::Result<$crate::Snapshot, $crate::SnapshotError> {
            $crate::Model::save_snapshot(self)
        }

        /// Replaces the model's state with `snapshot`.
        ///
        /// # Errors
        ///
        /// As for the method of the same name in `gpss::Model`.
        pub fn load_snapshot(
            &mut self,
            snapshot: &$crate::Snapshot,
        ) -> ::core::result::Result<(), $crate::SnapshotError> {
            $crate::Model::load_snapshot(self, snapshot)
        }
    };
}

#[cfg(not(all(feature = "std", feature = "serde")))]
#[doc(hidden)]
#[macro_export]
macro_rules! __snapshot_methods {
    () => {};
}

#[cfg(feature = "html")]
#[doc(hidden)]
#[macro_export]
macro_rules! __diagram_nodes {
    ($($diagram_nodes:tt)*) => { &[$($diagram_nodes)*] };
}

/// Discards the source text of the blocks, which only the HTML page uses.
#[cfg(not(feature = "html"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __diagram_nodes {
    ($($diagram_nodes:tt)*) => {
        &[]
    };
}
