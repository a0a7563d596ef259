//! The static metadata that a compiled or interpreted model supplies to the runtime.

use crate::collections::StaticEntity;
use crate::interface::{Capacities, InputMetadata, Network, SketchRequest};
use crate::language::{Block, Name, Region, Rules, Slot, Symbol, Verb};
use crate::random::SiteKey;

/// The location of a statement in the model's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// The index of the included file, or 0 for the model's own source.
    pub file: u16,
    /// The line number, starting at 1.
    pub number: u32,
}

/// The metadata of a block statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockMetadata {
    /// The block type.
    pub verb: Verb,
    /// The block's label, if it has one.
    pub label: Option<Name>,
    /// The location of the statement.
    pub line: SourceLine,
}

/// The metadata of a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CommandMetadata {
    /// True for a START or CONDUCT.
    pub is_start: bool,
    /// True if [`run`](crate::control::Model::run) executes the commands at least up to this one.
    pub is_in_run: bool,
    /// True for a START whose results an experiment collects.
    pub is_measured: bool,
    /// True for a RESET.
    pub is_reset: bool,
    /// True for a CLEAR.
    pub is_clear: bool,
    /// The location of the statement.
    pub line: SourceLine,
}

/// The text and successors of a block, for a block diagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockDiagramNode<'a> {
    /// The source text of the statement, starting at the verb.
    pub text: &'a str,
    /// The blocks to which the block can send a transaction. The list may be truncated.
    pub successors: &'a [Block],
}

/// Storage units that each transaction in a block holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeldUnits {
    /// The block.
    pub block: Block,
    /// The storage and its units, or `None` if the block does not determine a transaction's storage
    /// units, or it may have other than one unit in a queue.
    pub units: Option<(Slot, u32)>,
}

/// The static metadata of a model.
pub trait ModelMetadata {
    /// Returns the model's name.
    fn get_title(&self) -> &str;

    /// Returns the text of `name`, in upper case.
    fn get_name(&self, name: Name) -> &str;

    /// Returns every user-defined name, sorted by text.
    fn get_names(&self) -> &[Name];

    /// Returns the name of the included file with the index `file`.
    fn get_file_name(&self, file: u16) -> &str;

    /// Returns the block statements, in order of block number.
    fn get_blocks(&self) -> &[BlockMetadata];

    /// Returns the diagram node of the block at the zero-based `index`, or `None` if the model was
    /// compiled without diagrams.
    fn get_diagram_node(&self, index: usize) -> Option<BlockDiagramNode<'_>>;

    /// Returns a hash of the model's source and dialect.
    fn get_fingerprint(&self) -> u64;

    /// Returns a hash of the model's statements, which ignores their layout and the comments.
    fn get_statement_hash(&self) -> u64;
    /// Returns the name of each array of entities.
    fn get_arrays(&self) -> &[Name];

    /// Returns the name of each procedure, in order of definition.
    fn get_procedure_names(&self) -> &[Name];
    /// Returns the units that transactions hold, sorted by block.
    fn get_holdings(&self) -> &[HeldUnits];
    /// Returns the points of each FUNCTION, in the store that they share.
    fn get_point_regions(&self) -> &[Region];
    /// Returns the sketches that queues and tables must keep.
    fn get_sketch_requests(&self) -> &[SketchRequest];
    /// Returns the number of bodies.
    fn count_bodies(&self) -> usize;
    /// Returns true if a run may write to a file.
    fn writes_files(&self) -> bool;

    /// Returns the commands, in source order.
    fn get_commands(&self) -> &[CommandMetadata];

    /// Returns the input or action argument at `index`, or `None` past the last one.
    fn get_input(&self, index: usize) -> Option<InputMetadata<'_>>;

    /// Returns the entities whose slots are assigned at compile time.
    fn get_static_entities(&self) -> &[StaticEntity];

    /// Returns the rules of the model's dialect.
    fn get_rules(&self) -> Rules;

    /// Returns the names that select entities and have no system number, sorted by kind and number.
    fn get_symbols(&self) -> &[Symbol];

    /// Returns the key of each draw site.
    fn get_sites(&self) -> &[SiteKey];

    /// Returns the capacity of each store.
    fn get_capacities(&self) -> &Capacities;

    /// Returns the number of steps at one clock instant after which a zero-time loop is reported.
    fn get_instant_steps(&self) -> u64;

    /// Returns the model's queueing network, if it can be executed in batches.
    fn get_network(&self) -> Option<Network<'_>>;
}

/// The [`ModelMetadata`] of a compiled model. Each field holds the result of the corresponding method.
#[derive(Debug)]
#[expect(missing_docs)]
pub struct StaticMetadata {
    pub title: &'static str,
    pub name_texts: &'static [&'static str],
    pub names: &'static [Name],
    pub file_names: &'static [&'static str],
    pub blocks: &'static [BlockMetadata],
    pub diagram_nodes: &'static [BlockDiagramNode<'static>],
    pub fingerprint: u64,
    pub statement_hash: u64,
    pub arrays: &'static [Name],
    pub procedure_names: &'static [Name],
    pub holdings: &'static [HeldUnits],
    pub point_regions: &'static [Region],
    pub sketch_requests: &'static [SketchRequest],
    pub body_count: usize,
    pub writes_files: bool,
    pub commands: &'static [CommandMetadata],
    pub inputs: &'static [InputMetadata<'static>],
    pub static_entities: &'static [StaticEntity],
    pub rules: Rules,
    pub symbols: &'static [Symbol],
    pub sites: &'static [SiteKey],
    pub capacities: Capacities,
    pub instant_steps: u64,
    pub network: Option<Network<'static>>,
}

impl ModelMetadata for StaticMetadata {
    fn get_title(&self) -> &str {
        self.title
    }

    fn get_name(&self, name: Name) -> &str {
        self.name_texts[name.index()]
    }

    fn get_names(&self) -> &[Name] {
        self.names
    }

    fn get_file_name(&self, file: u16) -> &str {
        self.file_names[usize::from(file)]
    }

    fn get_blocks(&self) -> &[BlockMetadata] {
        self.blocks
    }

    fn get_diagram_node(&self, index: usize) -> Option<BlockDiagramNode<'_>> {
        self.diagram_nodes.get(index).copied()
    }

    fn get_fingerprint(&self) -> u64 {
        self.fingerprint
    }

    fn get_statement_hash(&self) -> u64 {
        self.statement_hash
    }

    fn get_arrays(&self) -> &[Name] {
        self.arrays
    }

    fn get_procedure_names(&self) -> &[Name] {
        self.procedure_names
    }

    fn get_holdings(&self) -> &[HeldUnits] {
        self.holdings
    }

    fn get_point_regions(&self) -> &[Region] {
        self.point_regions
    }

    fn get_sketch_requests(&self) -> &[SketchRequest] {
        self.sketch_requests
    }

    fn count_bodies(&self) -> usize {
        self.body_count
    }

    fn writes_files(&self) -> bool {
        self.writes_files
    }

    fn get_commands(&self) -> &[CommandMetadata] {
        self.commands
    }

    fn get_input(&self, index: usize) -> Option<InputMetadata<'_>> {
        self.inputs.get(index).copied()
    }

    fn get_static_entities(&self) -> &[StaticEntity] {
        self.static_entities
    }

    fn get_rules(&self) -> Rules {
        self.rules
    }

    fn get_symbols(&self) -> &[Symbol] {
        self.symbols
    }

    fn get_sites(&self) -> &[SiteKey] {
        self.sites
    }

    fn get_capacities(&self) -> &Capacities {
        &self.capacities
    }

    fn get_instant_steps(&self) -> u64 {
        self.instant_steps
    }

    fn get_network(&self) -> Option<Network<'_>> {
        self.network
    }
}
