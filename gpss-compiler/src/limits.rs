//! The limits on a model's size. The checks report violations, and the plan relies on them.

/// The maximum total number of table classes and matrix elements.
pub(crate) const MAX_CELLS: usize = 1 << 24;

/// The maximum number of distinct parameters.
pub(crate) const MAX_PARAMETERS: usize = 1024;

/// The maximum number of entities of one kind.
pub(crate) const MAX_ENTITIES_PER_KIND: usize = 65_000;

/// The maximum stack size of one procedure call's temporaries.
pub(crate) const MAX_FRAME_BYTES: usize = 64 << 10;

/// The maximum number of names, and of function points, that commands can add to a running model.
pub(crate) const MAX_SESSION_ADDITIONS: usize = 4096;

/// The maximum number of statements that stay in effect after they are added to a running model.
pub(crate) const MAX_SESSION_STATEMENTS: usize = 10_000;

/// The maximum number of analysis steps: a few seconds in an optimised build.
pub(crate) const MAX_ANALYSIS_STEPS: usize = 40_000_000;

/// The maximum number of instances of submodels.
pub(crate) const MAX_INSTANCES: usize = 30_000;

/// The maximum nesting depth of instances.
pub(crate) const MAX_INSTANCE_DEPTH: usize = 32;

/// The maximum size of all instances, as the text that they stand for.
pub(crate) const MAX_EXPANDED_BYTES: usize = 4 << 20;
