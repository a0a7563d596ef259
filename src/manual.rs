//! The manual. These modules hold only documentation.
//!
//! | Topic | Pages |
//! |---|---|
//! | First steps | [`tutorial`], [`cookbook`], [`staffing`] |
//! | Use from Rust | [`macro`](macro/index.html), [`embedding`], [`experiments`] |
//! | The `gpss` executable | [`command`], [`debugger`], [`editors`] |
//! | The GPSS language | [`language`], [`blocks`], [`commands`], [`snas`], [`plus`], [`submodels`] |
//! | Simulation semantics | [`scheduling`], [`random`] |
//! | Errors and warnings | [`diagnostics`] |
//! | Other GPSS implementations | [`compatibility`], [`classic`] |
//! | Speed and memory | [`performance`], [`batch`] |
//!
//! In a local `cargo doc`, the links between these pages require the `manual` feature.

/// Declares one module per file in `docs`. Doctests read the file directly, so that a failure
/// reports its line there.
macro_rules! declare_pages {
    ($($(#[$attribute:meta])* $module:ident $file_name:tt)*) => {$(
        $(#[$attribute])*
        #[cfg_attr(all(feature = "manual", not(doctest)), doc = gpss_manual::include_page!($file_name))]
        #[cfg_attr(any(not(feature = "manual"), doctest), doc = include_str!(concat!("../docs/", $file_name)))]
        pub mod $module {}
    )*};
}

declare_pages! {
    batch "batch.md"
    blocks "blocks.md"
    classic "classic.md"
    command "command.md"
    commands "commands.md"
    compatibility "compatibility.md"
    cookbook "cookbook.md"
    debugger "debugger.md"
    diagnostics "diagnostics.md"
    editors "editors.md"
    embedding "embedding.md"
    #[cfg(any(feature = "experiments", not(doctest)))]
    experiments "experiments.md"
    language "language.md"
    r#macro "macro.md"
    performance "performance.md"
    plus "plus.md"
    random "random.md"
    scheduling "scheduling.md"
    snas "snas.md"
    staffing "staffing.md"
    submodels "submodels.md"
    tutorial "tutorial.md"
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}
