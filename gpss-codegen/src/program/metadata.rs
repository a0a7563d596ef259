//! The static metadata of a model.

use gpss_compiler::Plan;
use gpss_runtime::{
    BlockDiagramNode, BlockMetadata, CommandMetadata, EntitySet, HeldUnits, InputMetadata,
    ModelMetadata, Name, Rules, SiteKey, SketchPart, SketchRequest, SourceLine, StaticEntity,
    Symbol,
};
use proc_macro2::TokenStream;
use quote::quote;

use super::constant::{Emit, emit_fields};
use super::network::emit_network;

emit_fields! {
    SourceLine: SourceLine { file, number };
    BlockMetadata: BlockMetadata { verb, label, line };
    CommandMetadata: CommandMetadata { is_start, is_in_run, is_measured, is_reset, is_clear, line };
    StaticEntity: StaticEntity { kind, slot, number, name, is_predefined };
    Symbol: Symbol { kind, number, name, has_unnamed_peer };
    SiteKey: SiteKey { stream, ordinal };
    HeldUnits: HeldUnits { block, units };
    SketchRequest: SketchRequest { kind, entities, part };
    EntitySet: EntitySet::Numbers(first, last) | EntitySet::Name(name);
    SketchPart: SketchPart::Buckets | SketchPart::Limit(limit) | SketchPart::InputLimit(input);
    Rules: Rules {
        uses_scan, has_fifo_ties, counts_split_copies, protects_preemptors, defers_priming,
        has_typed_data, parameter_slot_counts
    };
}

pub(super) fn emit_metadata(plan: &Plan) -> TokenStream {
    let (title, file_names, instant_steps) =
        (plan.get_title(), plan.get_file_names(), plan.get_instant_steps());
    let name_texts = (0..plan.model.names.len() as u32).map(|name| plan.get_name(Name(name)));
    let inputs = (0..).map_while(|index| plan.get_input(index)).map(|input| {
        let InputMetadata { name, is_input, is_constant, blocks, commands, refresh_commands } =
            input;
        let [blocks, commands, refresh_commands] =
            [blocks.emit(), commands.emit(), refresh_commands.emit()];
        quote!(InputMetadata {
            name: #name,
            is_input: #is_input,
            is_constant: #is_constant,
            blocks: &#blocks,
            commands: &#commands,
            refresh_commands: &#refresh_commands
        })
    });
    let diagram_nodes = (0..).map_while(|index| plan.get_diagram_node(index)).map(
        |BlockDiagramNode { text, successors }| {
            let successors = successors.emit();
            quote!(BlockDiagramNode { text: #text, successors: &#successors })
        },
    );
    let (fingerprint, writes_files) = (plan.get_fingerprint(), plan.writes_files());
    let (names, blocks, commands) =
        (plan.get_names().emit(), plan.get_blocks().emit(), plan.get_commands().emit());
    let (static_entities, symbols, sites) =
        (plan.get_static_entities().emit(), plan.get_symbols().emit(), plan.get_sites().emit());
    let (rules, network) = (plan.get_rules().emit(), emit_network(plan.get_network()));
    let (statement_hash, body_count) = (plan.get_statement_hash(), plan.count_bodies());
    let procedure_names = plan.get_procedure_names().emit();
    let (arrays, holdings, point_regions) =
        (plan.get_arrays().emit(), plan.get_holdings().emit(), plan.get_point_regions().emit());
    let sketch_requests = plan.get_sketch_requests().emit();
    quote! {
        static METADATA: StaticMetadata = StaticMetadata {
            title: #title,
            name_texts: &[#(#name_texts),*],
            names: &#names,
            file_names: &[#(#file_names),*],
            blocks: &#blocks,
            diagram_nodes: diagram_nodes!(#(#diagram_nodes),*),
            fingerprint: #fingerprint,
            statement_hash: #statement_hash,
            arrays: &#arrays,
            procedure_names: &#procedure_names,
            holdings: &#holdings,
            point_regions: &#point_regions,
            sketch_requests: &#sketch_requests,
            body_count: #body_count,
            writes_files: #writes_files,
            commands: &#commands,
            inputs: &[#(#inputs),*],
            static_entities: &#static_entities,
            rules: #rules,
            symbols: &#symbols,
            sites: &#sites,
            capacities: CAPACITIES,
            instant_steps: #instant_steps,
            network: #network,
        };
    }
}
