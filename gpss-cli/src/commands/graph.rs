//! `gpss graph`: prints a model's block diagram.

use std::path::Path;

use gpss_compiler::Options;
use gpss_compiler::analysis::{Edge, EdgeKind};
use petgraph::graph::NodeIndex;

use crate::args::formats::DiagramFormat;
use crate::args::source::SourceArgs;
use crate::failure::{CommandResult, ExitStatus};
use crate::load::{LoadedModel, load_model};
use crate::output::diagram::{Diagram, render_diagram};
use crate::output::terminal::{escape_control_characters, print_text};

pub(super) fn print_diagram(
    path: &Path,
    format: DiagramFormat,
    source_args: &SourceArgs,
) -> CommandResult {
    let options = Options { lenient: true, ..Options::default() };
    let diagram = build_diagram(&load_model(path, source_args, options)?);
    print_text(render_diagram(&diagram, format))?;
    Ok(ExitStatus::Success)
}

fn build_diagram(loaded_model: &LoadedModel) -> Diagram {
    let (model, mut diagram) = (&loaded_model.plan.model, Diagram::new());
    for ((block, statement), text) in model.iter_blocks().zip(loaded_model.iter_block_texts()) {
        let label = statement.label.map(|name| format!("{}: ", model[name].text));
        let text = format!("{} {}{text}", block.0, label.unwrap_or_default());
        diagram.add_node(escape_control_characters(&text));
    }
    let flow = gpss_compiler::analyze_flow(model);
    let (mut past_end_node, mut any_block_node) = (None, None);
    for (block, _) in model.iter_blocks() {
        for &Edge { to: destination, kind } in flow.get_edges(block) {
            let target = match destination {
                Some(target) if (1..=model.blocks.len()).contains(&target.index()) => {
                    NodeIndex::new(target.index() - 1)
                }
                Some(_) => {
                    *past_end_node.get_or_insert_with(|| diagram.add_node("off the end".into()))
                }
                None => *any_block_node.get_or_insert_with(|| diagram.add_node("any block".into())),
            };
            diagram.add_edge(NodeIndex::new(block.index() - 1), target, get_edge_label(kind));
        }
    }
    diagram
}

fn get_edge_label(kind: EdgeKind) -> &'static str {
    match kind {
        EdgeKind::Next => "",
        EdgeKind::Jump => "jump",
        EdgeKind::Attempt => "try",
        EdgeKind::Copy => "copy",
        EdgeKind::Timeout => "timeout",
        EdgeKind::Unlinked(_) => "unlinked",
        EdgeKind::Redirect => "sends another",
    }
}
