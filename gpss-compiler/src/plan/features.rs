//! Determines the scheduler features that a model needs.

use gpss_runtime::{Attribute, Block, BlockSna, Features, Kind, SystemSna};

use crate::analysis::Analysis;
use crate::model::{Action, Command, Expr, Model, TableSource};

#[derive(Debug, Default)]
pub(super) struct Requirements {
    pub(super) features: Features,
    /// True if a priority can be nonzero.
    pub(super) priority: bool,
    pub(super) families: bool,
    pub(super) match_chains: bool,
    pub(super) demands: bool,
    pub(super) scheduling_state: bool,
    pub(super) data_streams: bool,
    /// True if a transaction can be on an interrupt chain.
    pub(super) preemption: bool,
    /// The maximum number of retry chains that one transaction can be on.
    pub(super) retries: usize,
}

impl Requirements {
    pub(super) fn analyze(model: &Model, analysis: &Analysis, is_cancellable: bool) -> Self {
        let mut requirements = Self::default();
        let mut first_priority = model.has_other_arrivals().then_some(Some(0.0));
        for (block, statement) in model.iter_blocks() {
            requirements.add_action(block, model, analysis);
            requirements.features.timeouts |= statement.timeout.is_some();
            if let Action::Generate { priority, .. } = statement.action {
                let priority = model.get_constant(priority);
                requirements.features.priorities |=
                    priority.is_none() || *first_priority.get_or_insert(priority) != priority;
            }
        }
        model.commands.iter().for_each(|statement| requirements.add_command(&statement.command));
        for id in analysis.iter_live_exprs(model) {
            requirements.add_expression(&model[id]);
        }
        let features = &mut requirements.features;
        requirements.preemption = features.interrupts;
        features.interrupts |= is_cancellable;
        features.transaction_index |= is_cancellable;
        features.classic = model.policy.rules.uses_scan;
        features.integration = !model.integrals.is_empty();
        features.searches |= features.classic
            || features.priorities
            || features.interrupts
|| features.timeouts
// A wake-up moves a transaction that is ready already.
            || requirements.retries > 0
            || requirements.demands
            || requirements.match_chains;
        requirements.priority =
            features.priorities || first_priority.is_some_and(|priority| priority != Some(0.0));
        requirements.families |= requirements.match_chains;
        requirements.scheduling_state |=
            features.interrupts || features.attempts || features.trace || features.timeouts;
        requirements
    }

    fn add_action(&mut self, block: Block, model: &Model, analysis: &Analysis) {
        let (statement, features) = (&model[block], &mut self.features);
        match statement.action {
            Action::Priority { .. } => features.priorities = true,
            Action::Alter { attribute: Attribute::Priority, .. } => {
                (features.priorities, self.scheduling_state) = (true, true)
            }
            Action::Preempt { .. } | Action::Funavail { .. } => features.interrupts = true,
            Action::Displace { .. } => {
                (features.interrupts, features.transaction_index) = (true, true)
            }
            Action::Both(..) | Action::All { .. } => {
                features.attempts = true;
                features.watched_kinds.insert(Kind::Facility);
                features.watched_kinds.insert(Kind::Storage);
                self.retries = self.retries.max(2 * analysis.flow.get_edges(block).len());
            }
            Action::Trace(_) => features.trace = true,
            Action::Link { .. } => features.searches = true,
            Action::Enter { units, .. } => self.demands |= model.get_constant(units) != Some(1.0),
            Action::Split { .. } | Action::Adopt(_) => self.families = true,
            Action::Assemble(_) | Action::Gather(_) | Action::Match(_) => self.match_chains = true,
            Action::Wait(_) => {
                let range_list = analysis.collect_block_ranges(model, statement);
                let exprs = range_list.into_iter().flat_map(|ranges| ranges.iter_exprs());
                let read_count =
                    exprs.filter(|&id| self.add_watched_read(model, &model[id])).count();
                self.retries = self.retries.max(read_count);
                self.scheduling_state = true;
            }
            Action::Execute(_) | Action::Join { number: None, .. } => self.scheduling_state = true,
            Action::Read { .. } | Action::Close { .. } => self.data_streams = true,
            Action::Generate { .. }
            | Action::Advance(_)
            | Action::Terminate(_)
            | Action::Buffer
            | Action::Assign(_)
            | Action::Evaluate(_)
            | Action::Mark
            | Action::Logic(..)
            | Action::Integration { .. }
            | Action::Seize(_)
            | Action::Release(_)
            | Action::Favail(_)
            | Action::Leave { .. }
            | Action::Savail { .. }
            | Action::SetCapacity { .. }
            | Action::Queue { .. }
            | Action::Depart { .. }
            | Action::Tabulate { .. }
            | Action::Branch { .. }
            | Action::Jump { .. }
            | Action::Loop { .. }
            | Action::Count { .. }
            | Action::Select { .. }
            | Action::Unlink { .. }
            | Action::Join { .. }
            | Action::RemoveOne { .. }
            | Action::Remove { .. }
            | Action::Alter { .. }
            | Action::Scan { .. }
            | Action::Invalid => {}
        }
    }

    fn add_command(&mut self, command: &Command) {
        match command {
            Command::Table { source: TableSource::Queue(_), .. } => self.features.qtables = true,
            Command::Assign(_)
            | Command::Storage { .. }
            | Command::Table { .. }
            | Command::Array { .. }
            | Command::TableMode { .. }
            | Command::Matrix { .. }
            | Command::Function { .. }
            | Command::Variable { .. }
            | Command::Integrate { .. }
            | Command::Rmult(..)
            | Command::Show(_)
            | Command::Conduct(_)
            | Command::Execute(_)
            | Command::Evaluate(_)
            | Command::Goto { .. }
            | Command::Start { .. }
            | Command::Report
            | Command::Reset
            | Command::Clear { .. }
            | Command::Inject { .. } => {}
        }
    }

    fn add_expression(&mut self, expr: &Expr) {
        match expr {
            Expr::Query(..) | Expr::QueryParameter(..) => self.features.transaction_index = true,
            Expr::Stream(..) | Expr::Put(Some(_), ..) => self.data_streams = true,
            Expr::DelayIndicator => self.scheduling_state = true,
            Expr::BlockSna(BlockSna::W | BlockSna::Mb, _) => self.features.current_counts = true,
            Expr::Number(_)
            | Expr::Text(_)
            | Expr::Unspecified
            | Expr::Name(_)
            | Expr::UserVariable(_)
            | Expr::Quantity(..)
            | Expr::Local(..)
            | Expr::Unary(..)
            | Expr::Binary(..)
            | Expr::UnlessZero(..)
            | Expr::System(_)
            | Expr::Quantile(..)
            | Expr::ShareAtMost(..)
            | Expr::NextArrival(..)
            | Expr::Sna(..)
            | Expr::BlockSna(..)
            | Expr::Parameter(_)
            | Expr::Savevalue(_)
            | Expr::Element(..)
            | Expr::Formula(..)
            | Expr::Call(..)
            | Expr::Host(..)
            | Expr::Input(_)
            | Expr::InputElement(..)
            | Expr::ArrayMember(..)
            | Expr::Random(_)
            | Expr::Spread(..)
            | Expr::Sample(..)
            | Expr::Bernoulli(..)
            | Expr::Strings(..)
            | Expr::Scanned(..)
            | Expr::Member(..)
            | Expr::Put(..)
            | Expr::DoCommand(_)
            | Expr::Anova(..)
            | Expr::Invalid => {}
        }
    }

    /// Enables the retry chains for the state that `expr` reads. Returns true if it reads any such
    /// state.
    fn add_watched_read(&mut self, model: &Model, expr: &Expr) -> bool {
        match *expr {
            Expr::Sna(sna, _) => self.features.watched_kinds.insert(sna.get_entity_kind()),
            Expr::Quantile(entity, _) | Expr::ShareAtMost(entity, _) => {
                self.features.watched_kinds.insert(model[entity].kind)
            }
            Expr::Savevalue(_) => self.features.watched_kinds.insert(Kind::Savevalue),
            Expr::Element(..) => self.features.watched_kinds.insert(Kind::Matrix),
            Expr::BlockSna(..) => self.features.watched_blocks = true,
            Expr::System(SystemSna::Ac1 | SystemSna::C1 | SystemSna::M1) => {
                self.features.watched_clock = true
            }
            Expr::Number(_)
            | Expr::Text(_)
            | Expr::Unspecified
            | Expr::Name(_)
            | Expr::UserVariable(_)
            | Expr::Quantity(..)
            | Expr::Local(..)
            | Expr::Unary(..)
            | Expr::Binary(..)
            | Expr::UnlessZero(..)
            | Expr::System(_)
            | Expr::Parameter(_)
            | Expr::Formula(..)
            | Expr::Call(..)
            | Expr::Host(..)
            | Expr::Input(_)
            | Expr::InputElement(..)
            | Expr::ArrayMember(..)
            | Expr::Random(_)
            | Expr::Spread(..)
            | Expr::Sample(..)
            | Expr::Bernoulli(..)
            | Expr::Strings(..)
            | Expr::Query(..)
            | Expr::QueryParameter(..)
            | Expr::Stream(..)
            | Expr::NextArrival(..)
            | Expr::Scanned(..)
            | Expr::DelayIndicator
            | Expr::Member(..)
            | Expr::Put(..)
            | Expr::DoCommand(_)
            | Expr::Anova(..)
            | Expr::Invalid => return false,
        }
        true
    }
}
