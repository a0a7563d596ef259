//! A block diagram as Graphviz or Mermaid source.

use petgraph::dot::{Config, Dot};
use petgraph::graph::DiGraph;
use petgraph::visit::EdgeRef;

use crate::args::formats::DiagramFormat;

/// A graph whose node and edge weights are their labels.
pub(crate) type Diagram = DiGraph<String, &'static str>;

pub(crate) fn render_diagram(diagram: &Diagram, format: DiagramFormat) -> String {
    match format {
        DiagramFormat::Dot => render_dot(diagram),
        DiagramFormat::Mermaid => render_mermaid(diagram),
    }
}

fn render_dot(diagram: &Diagram) -> String {
    // Graphviz decodes HTML entities even in a plain label, and petgraph does not escape them.
    let diagram = diagram.map(|_, label| label.replace('&', "&amp;"), |_, &label| label);
    let body = Dot::with_config(&diagram, &[Config::GraphContentOnly]);
    format!("digraph {{\n    node [ shape = box ]\n{body}}}\n")
}

fn render_mermaid(diagram: &Diagram) -> String {
    let escape_character = |character: char| match character {
        _ if character.is_alphanumeric() || " ,.()_+-/=".contains(character) => {
            character.to_string()
        }
        _ => format!("#{};", u32::from(character)),
    };
    let nodes = diagram.node_indices().map(|node| {
        let label: String = diagram[node].chars().map(escape_character).collect();
        format!("    b{}[\"{label}\"]\n", node.index() + 1)
    });
    let edges = diagram.edge_references().map(|edge| {
        let label =
            if edge.weight().is_empty() { String::new() } else { format!("|{}|", edge.weight()) };
        format!("    b{} -->{label} b{}\n", edge.source().index() + 1, edge.target().index() + 1)
    });
    format!("flowchart TD\n{}", nodes.chain(edges).collect::<String>())
}
