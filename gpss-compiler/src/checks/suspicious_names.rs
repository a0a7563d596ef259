//! Names that are valid, but are probably not what was intended.

use std::collections::{HashMap, HashSet};

use gpss_runtime::{Kind, Name, SystemSna};

use super::Checker;
use crate::Code;
use crate::model::{Action, Assignment, Command, Expr, Identity, Lvalue, RefId, TableSource};
use crate::syntax::is_sna;

/// Cyrillic and Greek capitals, and the Latin ones that they or their small forms look like.
const HOMOGLYPHS: (&str, &str) = ("АВЕКМНОРСТУХІЈЅΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "ABEKMHOPCTYXIJSABEZHIKMNOPTYX");

/// Replaces each letter of `name` that looks like a Latin one with that.
fn to_latin(name: &str) -> String {
    let latin_form = |letter: char| {
        HOMOGLYPHS
            .0
            .chars()
            .zip(HOMOGLYPHS.1.chars())
            .find_map(|(foreign, latin)| (foreign == letter).then_some(latin))
    };
    name.chars()
        .map(|letter| if letter.is_ascii() { letter } else { latin_form(letter).unwrap_or(letter) })
        .collect()
}

impl Checker<'_, '_> {
    pub(super) fn check_suspicious_names(&mut self) {
        self.check_homoglyphs();
        for statement in &self.model.blocks {
            statement.ranges.iter_references().for_each(|id| self.check_sna_as_name(id));
        }
    }

    fn check_homoglyphs(&mut self) {
        let mut spelling_counts = HashMap::<String, usize>::new();
        self.model
            .names
            .iter()
            .for_each(|name| *spelling_counts.entry(to_latin(&name.text)).or_default() += 1);
        // The error for an undefined name already includes this information.
        let is_already_reported = self.diagnostics.has_code(Code::UndefinedLabel)
            || self.diagnostics.has_code(Code::UndefinedEntity)
            || self.diagnostics.has_code(Code::UnknownVerb);
        for name in
            self.model.names.iter().filter(|name| !name.text.is_ascii() && !is_already_reported)
        {
            let latin_form = to_latin(&name.text);
            let (has_twin, is_mixed) = (
                spelling_counts[&latin_form] > 1,
                name.text.contains(|letter: char| letter.is_ascii_alphabetic()),
            );

            if !latin_form.is_ascii() {
                if has_twin && is_mixed {
                    let message =
                        format!("`{}` has a Latin letter, and looks like another name", name.text);
                    let warning = Code::LookAlike.to_diagnostic(name.span, message);
                    self.diagnostics.push(
                        warning.with_help(
                            "type it again in one alphabet: to GPSS these are two names",
                        ),
                    );
                }
            } else if has_twin || is_mixed || is_sna(&latin_form, self.model.policy) {
                let foreign =
                    name.text.chars().find(|letter| !letter.is_ascii()).unwrap_or_default();
                let warning = Code::LookAlike.to_diagnostic(
                    name.span,
                    format!(
                        "the `{foreign}` in `{}` is U+{:04X}, not a Latin letter",
                        name.text, foreign as u32
                    ),
                );
                self.diagnostics.push(warning.with_help(format!(
                    "type it again as `{latin_form}`: to GPSS these are two names"
                )));
            }
        }
    }

    fn check_sna_as_name(&mut self, id: RefId) {
        let (model, reference) = (self.model, &self.model[id]);
        let binding = match model[reference.number] {
            Expr::Sna(_, entity)
                if model[entity].name.is_none()
                    && model.get_constant(model[entity].number).is_some() =>
            {
                format!("a statistic of {}", model.describe_reference(entity))
            }
            Expr::BlockSna(_, crate::model::Target::Block(block))
                if model[block].label.is_none() =>
            {
                format!("a count of block {}", block.0)
            }
            Expr::System(SystemSna::Ac1 | SystemSna::C1) => "the clock".to_owned(),
            Expr::System(SystemSna::M1) => "the transaction's age".to_owned(),
            Expr::System(SystemSna::Z1) => "the amount of free memory".to_owned(),
            Expr::System(SystemSna::Pr) if reference.kind == Kind::Parameter => {
                "the priority".to_owned()
            }
            Expr::System(SystemSna::A1)
                if matches!(reference.kind, Kind::Facility | Kind::Queue | Kind::Storage) =>
            {
                "the transaction's assembly set".to_owned()
            }
            Expr::Savevalue(entity)
                if model[entity].name.is_none()
                    && self.analysis.values[reference.number].get_bounds() == Some((0.0, 0.0)) =>
            {
                model.describe_reference(entity)
            }
            _ => return,
        };
        let message = format!(
            "this is not a name but an SNA, so the {} is chosen by {binding}",
            reference.kind.get_noun()
        );
        self.diagnostics.push(
            Code::SnaAsName
                .to_diagnostic(reference.span, message)
                .with_help("choose another name, for example one that contains `_`"),
        );
    }

    /// Reports `ASSIGN P$Name` and `SAVEVALUE X$Name` where no indirect access can be meant.
    pub(super) fn check_indirect_targets(&mut self) {
        let model = self.model;
        let reads = model.exprs.iter().filter_map(|expr| match *expr {
            Expr::Parameter(entity) | Expr::Savevalue(entity) => Some(&model[entity]),
            _ => None,
        });
        // For each kind that is read other than by name: whether by a constant number.
        let unnamed_reads: HashSet<(Kind, bool)> = reads
            .filter(|read| read.name.is_none())
            .map(|read| (read.kind, model.get_constant(read.number).is_some()))
            .collect();
        for statement in &model.blocks {
            if let Action::Assign(Assignment {
                lvalue: Lvalue::Parameter(target) | Lvalue::Savevalue(target),
                ..
            }) = statement.action
                && let Expr::Parameter(index) | Expr::Savevalue(index) = model[model[target].number]
                && let (kind, Some(name)) = (model[index].kind, model[index].name)
                && kind == model[target].kind
                && !unnamed_reads.contains(&(kind, false))
                && self.analysis.values[model[target].number].names.is_empty()
            {
                let is_index = |&id: &RefId| model[id].kind == kind && model[id].name == Some(name);
                let is_update = statement.ranges.iter_references().filter(is_index).count() > 1;
                if is_update || !unnamed_reads.contains(&(kind, true)) {
                    let (text, span) = (&model[name].text, model[target].span);
                    let message = format!(
                        "this does not set {}, but the {} whose number is its value",
                        model.describe_reference(index),
                        kind.get_noun()
                    );
                    self.diagnostics.push(
                        Code::SnaAsName
                            .to_diagnostic(span, message)
                            .with_help(format!(
                                "write the name alone: `{} {text},..`",
                                statement.verb
                            ))
                            .with_fix(span, text, false),
                    );
                }
            }
        }
    }

    /// Returns the entities that blocks and commands modify.
    fn list_modified_entities(&self) -> Vec<RefId> {
        let model = self.model;
        let assigned = |Assignment { lvalue, .. }: &Assignment| match *lvalue {
            Lvalue::Savevalue(entity) | Lvalue::Switch(entity) => Some(entity),
            _ => None,
        };
        let by_blocks = model.blocks.iter().filter_map(|block| match block.action {
            Action::Seize(entity)
            | Action::Preempt { facility: entity, .. }
            | Action::Funavail { facility: entity, .. }
            | Action::Queue { queue: entity, .. }
            | Action::Logic(entity, _) => Some(entity),
            Action::Link { chain: entity, .. }
            | Action::Tabulate { table: entity, .. }
            | Action::Join { group: entity, .. } => Some(entity),
            Action::Assign(ref assignment) => assigned(assignment),
            _ => None,
        });
        let by_commands = model.commands.iter().filter_map(|statement| match statement.command {
            Command::Assign(ref assignment) => assigned(assignment),
            Command::Table { table, source: TableSource::Queue(_) | TableSource::None, .. } => {
                Some(table)
            }
            _ => None,
        });
        by_blocks.chain(by_commands).collect()
    }

    /// Returns the entities that are read or waited on, each with the verb that would modify it.
    fn list_observed_entities(&self) -> Vec<(RefId, &'static str)> {
        let model = self.model;
        let verb = |entity: RefId| match model[entity].kind {
            Kind::Facility => Some("SEIZE"),
            Kind::Queue => Some("QUEUE"),
            Kind::UserChain => Some("LINK"),
            Kind::Switch => Some("LOGIC"),
            Kind::Savevalue => Some("SAVEVALUE"),
            Kind::Group | Kind::NumericGroup => Some("JOIN"),
            _ => None,
        };
        let read = self.analysis.iter_live_exprs(model).filter_map(|id| match model[id] {
            Expr::Quantile(entity, _)
            | Expr::ShareAtMost(entity, _)
            | Expr::Sna(_, entity)
            | Expr::Savevalue(entity)
            | Expr::Member(entity, _) => Some(entity),
            _ => None,
        });
        let unlinked = model.blocks.iter().filter_map(|block| {
            if let Action::Unlink { chain, .. } = block.action { Some(chain) } else { None }
        });
        let tables = model.commands.iter().filter_map(|statement| match statement.command {
            Command::Table { source: TableSource::Queue(queue), .. } => Some((queue, "QUEUE")),
            Command::Table { table, .. } => Some((table, "TABULATE")),
            _ => None,
        });
        read.chain(unlinked)
            .filter_map(|entity| Some((entity, verb(entity)?)))
            .chain(tables)
            .collect()
    }

    pub(super) fn check_unchanged_entities(&mut self) {
        let (model, modified) = (self.model, self.list_modified_entities());
        let (unique, ambiguous): (Vec<RefId>, Vec<RefId>) =
            modified.iter().partition(|&&entity| self.analysis.has_unique_identity(model, entity));
        let mut handled: HashSet<(Kind, Option<Identity>)> =
            unique.iter().map(|&entity| (model[entity].kind, model.get_identity(entity))).collect();
        let mut names: HashMap<Kind, Vec<Name>> = HashMap::new();
        modified.iter().for_each(|&entity| {
            names.entry(model[entity].kind).or_default().extend(model[entity].name)
        });
        for (entity, verb) in self.list_observed_entities() {
            let kind = model[entity].kind;
            let is_suppressed = kind == Kind::Table
                && self.diagnostics.has_code(Code::UndefinedEntity)
                || self.diagnostics.is_any_limit_reached();
            let may_change = || {
                ambiguous.iter().any(|&other| {
                    model[other].kind == kind
                        && self.analysis.values.may_alias(model, entity, other)
                })
            };
            if self.analysis.has_unique_identity(model, entity)
                && handled.insert((kind, model.get_identity(entity)))
                && !is_suppressed
                && !may_change()
            {
                let warning = Code::NeverChanged.to_diagnostic(
                    model[entity].span,
                    format!(
                        "no {verb} refers to {}, so it keeps its initial state",
                        model.describe_reference(entity)
                    ),
                );
                let others =
                    names.get(&kind).into_iter().flatten().map(|&name| model[name].text.as_str());
                self.diagnostics.push(
                    warning.with_help(format!("add the {verb}, or delete this")).with_suggestion(
                        model[entity].name.map_or("", |name| &model[name].text),
                        self.diagnostics.limit_suggestions(others),
                    ),
                );
            }
        }
        for (block, statement) in self.list_reachable_blocks() {
            if let Action::Link { chain, .. } = statement.action
                && statement.timeout.is_none()
                && !self
                    .analysis
                    .flow
                    .get_edges(block)
                    .iter()
                    .any(|edge| matches!(edge.kind, crate::analysis::EdgeKind::Unlinked(_)))
                && self.analysis.flow.redirects.is_empty()
                && !self.is_flow_incomplete()
                && !self.diagnostics.has_code(Code::NeverChanged)
            {
                self.diagnostics.push(
                    Code::Leak
                        .to_diagnostic(
                            model[chain].span,
                            format!(
                                "no UNLINK removes transactions from {}",
                                model.describe_reference(chain)
                            ),
                        )
                        .with_help("add an UNLINK for it"),
                );
            }
        }
    }
}
