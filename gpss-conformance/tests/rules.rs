//! The rules of the language, one small model at a time.
//!
//! Every model is both compiled and interpreted, and the two must agree. Expected values are
//! derived from the rules, never copied from a run. Each model costs build time, so one often
//! covers several modes, on separate entities or at separate times.
//!
//! `GENERATE t,,,1` creates one transaction at time `t`. Such transactions are numbered in the order
//! of their blocks.

// The macro's warnings arrive as deprecations, and many of these models provoke them on purpose.
#![allow(deprecated)]

#[macro_use]
mod harness;

mod arrays;
mod arrivals;
mod classic_scan;
mod commands;
mod data;
mod data_streams;
mod errors;
mod expressions;
mod facilities;
mod families;
mod gpss_h;
mod gpss_v;
mod groups;
mod integration;
mod lifecycle;
mod modes;
mod outages;
mod plus;
mod routing;
mod scans;
mod shifts;
mod sketches;
mod snas;
mod storages;
mod submodels;
mod textbook;
mod timeouts;
mod user_chains;
mod waiting;
