//! The plan as the runtime's [`ModelMetadata`].

use std::collections::{BTreeSet, HashMap};
use std::hash::Hasher;

use gpss_runtime::network::Network;
use gpss_runtime::{
    Block, BlockDiagramNode, BlockMetadata, Capacities, CommandMetadata, HeldUnits, InputMetadata,
    ModelMetadata, Name, Region, Rules, SiteKey, SourceLine, StaticEntity, Symbol,
};

use super::Plan;
use crate::analysis::{Analysis, EdgeKind};
use crate::model::{
    Action, Binding, BodyKind, Command, CommandStatement, Expr, Model, Reference, StreamCall,
};
use crate::syntax::{Syntax, hash_statements};
use crate::{FileOrigin, Options, Role, Sources, Span};

#[derive(Debug)]
pub(super) struct Metadata {
    title: String,
    /// The name of each source file, and then of each instance.
    files: Vec<String>,
    arrays: Vec<Name>,
    statement_hash: u64,
    point_regions: Vec<Region>,
    names: Vec<Name>,
    blocks: Vec<BlockMetadata>,
    commands: Vec<CommandMetadata>,
    symbols: Vec<Symbol>,
    /// The text and exits of each block.
    diagram_nodes: Vec<(String, Vec<Block>)>,
    fingerprint: u64,
    writes_files: bool,
}

/// A diagram with more edges from one block is unreadable.
const MAX_DIAGRAM_EXITS: usize = 12;

fn compute_fingerprint(sources: &Sources, options: &Options) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write_u8(options.dialect.unwrap_or_default() as u8);
    sources.get_files().iter().for_each(|file| hasher.write(file.text.as_bytes()));
    hasher.finish()
}

/// Returns the number of commands that `run` executes: through the last START, and in a classic
/// model through any enclosing loop and up to the next CLEAR or RESET.
fn count_run_commands(model: &Model) -> usize {
    let commands = &model.commands[..model.own_command_count];
    let Some(mut last) = commands.iter().rposition(|statement| statement.command.is_run_command())
    else {
        return 0;
    };
    if !model.policy.has_card_syntax {
        return last + 1;
    }
    for (index, statement) in commands.iter().enumerate() {
        if matches!(statement.command, Command::Goto { to, .. } if to <= last) {
            last = last.max(index);
        }
    }
    let keeps_statistics = |statement: &&CommandStatement| {
        !matches!(statement.command, Command::Clear { .. } | Command::Reset)
    };
    last + 1 + commands[last + 1..].iter().take_while(keeps_statistics).count()
}

fn collect_symbols(model: &Model, sources: &Sources) -> Vec<Symbol> {
    // A flag such as `--metric` must not change a label.
    let is_in_model = |reference: &&Reference| {
        model.policy.numbers_names_at_compile_time
            || sources.get_files()[sources.find_file_index(reference.span)].origin
                != FileOrigin::Options
    };
    let unnamed = model
        .references
        .iter()
        .filter(is_in_model)
        .filter(|reference| reference.name.is_none_or(|name| model[name].is_varying));
    let unnamed_kinds = BTreeSet::from_iter(unnamed.map(|reference| reference.kind));
    let symbols = model.references.iter().filter(is_in_model).filter_map(
        |&Reference { kind, number, name, .. }| {
            let name = name.filter(|&name| {
                model[name].binding != Binding::System && !model[name].is_varying
            })?;
            // A classic model assigns the number of each symbol to its name.
            let is_computed = matches!(model[number], Expr::Name(_))
                && !model.policy.numbers_names_at_compile_time;
            let number =
                model.get_constant(number).filter(|_| model.find_member_array(number).is_none());
            (number.is_some() || is_computed).then(|| Symbol {
                kind,
                number: number.map(|number| number as u32),
                name,
                has_unnamed_peer: number.is_none() && unnamed_kinds.contains(&kind),
            })
        },
    );
    BTreeSet::from_iter(symbols).into_iter().collect()
}

/// The names by which a run-time error refers to the origin of a line.
struct FileNames<'a> {
    sources: &'a Sources,
    names: Vec<String>,
    /// The index in `names` of each pair of a file and an instance.
    indices: HashMap<(u16, u32), u16>,
}

impl<'a> FileNames<'a> {
    fn new(sources: &'a Sources) -> Self {
        // The model's own file is never named in an error, and its path would differ between builds.
        let included = sources.get_files().iter().skip(1).map(|file| file.name.clone());
        Self {
            sources,
            names: [String::new()].into_iter().chain(included).collect(),
            indices: HashMap::new(),
        }
    }

    fn locate(&mut self, span: Span) -> SourceLine {
        let line = self.sources.get_line(span);
        let instance = self.sources.iter_enclosing_instances(span).next();
        let (Some(instance), Ok(next)) = (instance, u16::try_from(self.names.len())) else {
            return line;
        };
        let file = *self.indices.entry((line.file, span.instance)).or_insert_with(|| {
            self.names.push(match &*self.names[usize::from(line.file)] {
                "" => format!("instance {}", instance.name),
                // An error has space for only about 24 bytes of this.
                file => format!(
                    "{} in {}",
                    file.rsplit(['/', '\\']).next().unwrap_or(file),
                    instance.name
                ),
            });
            next
        });
        SourceLine { file, ..line }
    }
}

impl Metadata {
    pub(super) fn new(
        model: &Model,
        analysis: &Analysis,
        (syntax, sources): (&Syntax, &Sources),
        options: &Options,
    ) -> Self {
        let mut names: Vec<Name> = (0..model.names.len() as u32).map(Name).collect();
        names.retain(|&name| match model[name].binding {
            Binding::Label(block) => model[block].label == Some(name),
            _ => !model[name].text.starts_with('#'),
        });
        let mut files = FileNames::new(sources);
        names.sort_by_key(|&name| &model[name].text);
        let blocks = model.blocks.iter().map(|block| BlockMetadata {
            verb: block.verb,
            label: block.label,
            line: files.locate(block.span),
        });
        let blocks = blocks.collect();
        let diagram_nodes = model.iter_blocks().map(|(block, statement)| {
            let exits = analysis
                .flow
                .get_edges(block)
                .iter()
                .filter(|edge| !matches!(edge.kind, EdgeKind::Unlinked(_)));
            let unlinked = if let Action::Unlink { destination, .. } = statement.action {
                analysis.values.resolve_target(model, destination)
            } else {
                Vec::new()
            };
            let exits = exits.map(|edge| edge.to).chain(unlinked).flatten().take(MAX_DIAGRAM_EXITS);
            let words = sources.get_text(statement.span).split_whitespace().map(str::to_owned);
            let instance = sources.iter_enclosing_instances(statement.span).next();
            // Stored results take the verb from the start of the text.
            let suffix = instance.map(|instance| format!("in {}", instance.name));
            (Vec::from_iter(words.chain(suffix)).join(" "), exits.collect())
        });
        let writes = |expr: &Expr| {
            matches!(expr, Expr::Stream(StreamCall::Write { .. }, ..) | Expr::Put(Some(_), ..))
        };
        let run_length = count_run_commands(model);
        let is_measured = super::measurement::find_measured_starts(model);
        let commands =
            model.commands.iter().take(model.own_command_count).zip(0..).map(|(command, index)| {
                CommandMetadata {
                    is_in_run: index < run_length,
                    is_start: command.command.is_run_command(),
                    is_measured: is_measured[index],
                    is_reset: matches!(command.command, Command::Reset),
                    is_clear: matches!(command.command, Command::Clear { .. }),
                    line: files.locate(command.span),
                }
            });
        let commands = commands.collect();
        Self {
            title: options.title.clone(),
            files: files.names,
            arrays: model.arrays.iter().map(|array| array.name).collect(),
            statement_hash: hash_statements(syntax, sources, options),
            point_regions: Vec::from_iter(model.bodies.iter().filter_map(|body| {
                if let BodyKind::Function(function) = &body.kind {
                    Some(function.region)
                } else {
                    None
                }
            })),
            names,
            blocks,
            commands,
            symbols: collect_symbols(model, sources),
            diagram_nodes: diagram_nodes.collect(),
            fingerprint: compute_fingerprint(sources, options),
            writes_files: model.exprs.iter().any(writes),
        }
    }
}

impl Plan {
    /// Returns the name of each source file. The first, the model's own, is empty.
    pub fn get_file_names(&self) -> &[String] {
        &self.metadata.files
    }
}

impl ModelMetadata for Plan {
    fn get_title(&self) -> &str {
        &self.metadata.title
    }

    fn get_name(&self, name: Name) -> &str {
        &self.model[name].text
    }

    fn get_names(&self) -> &[Name] {
        &self.metadata.names
    }

    fn get_file_name(&self, file: u16) -> &str {
        &self.metadata.files[usize::from(file)]
    }

    fn get_blocks(&self) -> &[BlockMetadata] {
        &self.metadata.blocks
    }

    fn get_diagram_node(&self, index: usize) -> Option<BlockDiagramNode<'_>> {
        self.metadata
            .diagram_nodes
            .get(index)
            .map(|(text, exits)| BlockDiagramNode { text, successors: exits })
    }

    fn get_fingerprint(&self) -> u64 {
        self.metadata.fingerprint
    }

    fn get_statement_hash(&self) -> u64 {
        self.metadata.statement_hash
    }

    fn get_arrays(&self) -> &[Name] {
        &self.metadata.arrays
    }

    fn get_procedure_names(&self) -> &[Name] {
        &self.model.procedure_names
    }

    fn get_holdings(&self) -> &[HeldUnits] {
        &self.holdings
    }

    fn get_point_regions(&self) -> &[Region] {
        &self.metadata.point_regions
    }

    fn get_sketch_requests(&self) -> &[gpss_runtime::SketchRequest] {
        &self.sketch_requests
    }

    fn count_bodies(&self) -> usize {
        self.bodies.len()
    }

    fn writes_files(&self) -> bool {
        self.metadata.writes_files
    }

    fn get_commands(&self) -> &[CommandMetadata] {
        &self.metadata.commands
    }

    fn get_input(&self, index: usize) -> Option<InputMetadata<'_>> {
        let (declared, dependents) =
            (self.model.interface.values.get(index)?, &self.inputs.dependents[index]);
        Some(InputMetadata {
            name: &declared.name,
            is_input: matches!(declared.role, Role::Input | Role::Array),
            is_constant: declared.role == Role::Constant,
            blocks: &dependents.blocks,
            commands: &dependents.commands,
            refresh_commands: &dependents.refresh_commands,
        })
    }

    fn get_static_entities(&self) -> &[StaticEntity] {
        &self.fixed
    }

    fn get_rules(&self) -> Rules {
        self.rules
    }

    fn get_symbols(&self) -> &[Symbol] {
        &self.metadata.symbols
    }

    fn get_sites(&self) -> &[SiteKey] {
        &self.sites
    }

    fn get_capacities(&self) -> &Capacities {
        &self.capacities
    }

    fn get_instant_steps(&self) -> u64 {
        self.instant_steps
    }

    fn get_network(&self) -> Option<Network<'_>> {
        self.network.as_ref().ok().map(|tables| tables.as_network())
    }
}
