//! The values of `--format`.

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum ResultFormat {
    /// The standard report
    #[default]
    Text,
    /// One object per model, one per line
    Json,
    /// One row per statistic
    Csv,
    /// A single page, with charts and the block diagram
    Html,
    /// The data of every replication of an experiment, for `gpss merge`
    Part,
}

impl ResultFormat {
    /// Returns true if the format can represent only one model.
    pub(crate) fn is_for_one_model(self) -> bool {
        matches!(self, Self::Html | Self::Part)
    }
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub(crate) enum DiagnosticFormat {
    /// Messages with source snippets
    #[default]
    Text,
    /// One object per diagnostic, one per line
    Json,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub(crate) enum DiagramFormat {
    /// Graphviz DOT
    #[default]
    Dot,
    /// A Mermaid flowchart, for Markdown
    Mermaid,
}
