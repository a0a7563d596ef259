//! The description of a model that is stored with its results.

use gpss_runtime::StoreId;

use crate::{Model, Report};

/// The distinctions between blocks that estimators and the diagram need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlockKind {
    Generate,
    Terminate,
    Other,
}

/// The label, source text and successors of one block.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct BlockInfo {
    pub(crate) label: Option<String>,
    pub(crate) text: String,
    pub(crate) exits: Vec<u16>,
}

impl BlockInfo {
    /// Decodes the verb at the start of `text`, which is all that format 1 stores of it.
    pub(crate) fn get_kind(&self) -> BlockKind {
        let has_prefix = |prefix: &str| {
            self.text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
        };
        if has_prefix("GENERATE") {
            BlockKind::Generate
        } else if has_prefix("TERM") {
            BlockKind::Terminate
        } else {
            BlockKind::Other
        }
    }
}

/// The identity and structure of a model. Field names are part of the stored format.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ModelInfo {
    pub(crate) title: String,
    /// The version of `gpss`, since random numbers may change between versions.
    pub(super) version: String,
    /// Hexadecimal, since a JSON number may not hold 64 bits.
    pub(super) fingerprint: String,
    /// The value of each input before any sweep; `None` if it is not finite.
    pub(super) inputs: Vec<(String, Option<f64>)>,
    pub(crate) blocks: Vec<BlockInfo>,
    /// True if the model draws no random number, so that a constant statistic is exact.
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) is_deterministic: bool,
}

impl ModelInfo {
    pub(super) fn from_model(model: &impl Model) -> Self {
        let metadata = model.report().get_metadata();
        let inputs = (0..)
            .map_while(|index| metadata.get_input(index))
            .filter(|input| input.is_input)
            .filter_map(|input| Some((input.name, model.input(input.name)?)))
            .map(|(name, value)| (name.to_owned(), Some(value).filter(|value| value.is_finite())));
        Self { inputs: inputs.collect(), ..Self::from_report(model.report()) }
    }

    /// Describes the model of `report`, apart from its inputs.
    pub(crate) fn from_report(report: Report<'_>) -> Self {
        let metadata = report.get_metadata();
        let blocks = report.blocks().enumerate().map(|(index, block)| {
            let node = metadata.get_diagram_node(index);
            BlockInfo {
                label: block.label().map(str::to_owned),
                text: node.map_or(block.verb().as_keyword(), |node| node.text).to_owned(),
                exits: node.iter().flat_map(|node| node.successors).map(|exit| exit.0).collect(),
            }
        });
        // Parts with other Rust values or array inputs are of another model.
        let fingerprint =
            report.iter_unnamed_inputs().fold(metadata.get_fingerprint(), |hash, value| {
                (hash.rotate_left(23) ^ value.to_bits()).wrapping_mul(0x9E37_79B9_7F4A_7C15)
            });
        Self {
            title: report.title().to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            fingerprint: format!("{fingerprint:016x}"),
            inputs: Vec::new(),
            blocks: blocks.collect(),
            // Every model has stream 1, for ordering ties.
            is_deterministic: metadata.get_sites().is_empty()
                && metadata.get_capacities()[StoreId::Streams] <= 1,
        }
    }
}
