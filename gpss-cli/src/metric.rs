//! Evaluates the expressions of `--metric` and `--series`.

use std::collections::HashSet;
use std::sync::OnceLock;

use gpss::results::Label;
use gpss::{Generator, Host, Model as _};
use gpss_compiler::Plan;
use gpss_compiler::model::{BodyKind, Expr, Model, RefId};
use gpss_interpreter::{Interpreter, Profile};
use gpss_runtime::{Binary, Body, Fault, Kind, Sna, Unary};

use crate::output::terminal::print_warning;

pub(crate) struct Metric<'a> {
    body: Body,
    /// The entities that an evaluation would create. `None` if it may have any other effect.
    entities: Option<Vec<(Kind, Label<'a>)>>,
    first_fault: OnceLock<Fault>,
    pub(crate) is_count: bool,
}

fn find_label(model: &Model, id: RefId) -> Option<Label<'_>> {
    let get_number = || {
        Some(Label::Number(match model[model[id].number] {
            Expr::ArrayMember(array, index) => {
                array.get_member_number(model.get_constant(index)? as u32)
            }
            _ => model.get_constant(model[id].number)? as u32,
        }))
    };
    let is_member = matches!(model[model[id].number], Expr::ArrayMember(..));
    model[id]
        .name
        .filter(|_| !is_member)
        .map(|name| Label::Name(&model[name].text))
        .or_else(get_number)
}

/// Returns the entities that `body` reads, unless it may draw, assign or number anything else.
fn list_read_entities(plan: &Plan, body: Body) -> Option<Vec<(Kind, Label<'_>)>> {
    let (model, mut entities) = (&plan.model, Vec::new());
    let (mut pending, mut visited) = (vec![body], HashSet::from([body]));
    while let Some(body) = pending.pop() {
        let ranges = &model[body].ranges;
        if matches!(model[body].kind, BodyKind::Procedure(_)) {
            return None;
        }
        for id in ranges.iter_exprs() {
            use Expr::*;
            match model[id] {
                Formula(entity, _) => pending.extend(
                    Some(plan.get_known_body(entity)?).filter(|&body| visited.insert(body)),
                ),
                Name(name)
                    if ranges.iter_references().any(|entity| model[entity].name == Some(name)) => {}
                Number(_) | UserVariable(_) | Unary(..) | Binary(..) | System(_) | Sna(..)
                | BlockSna(..) | Quantile(..) | ShareAtMost(..) | Savevalue(_) | Element(..)
                | InputElement(..) | ArrayMember(..) => {}
                _ => return None,
            }
        }
        // An ARRAY command has created its members.
        for id in ranges
            .iter_references()
            .filter(|&id| model.find_member_array(model[id].number).is_none())
        {
            entities.push((
                Some(model[id].kind).filter(|&kind| kind != Kind::Stream)?,
                find_label(model, id)?,
            ));
        }
    }
    Some(entities)
}

/// Returns true if `body` is a condition, or adds and subtracts conditions and counts.
fn is_count(plan: &Plan, body: Body) -> bool {
    let (model, mut pending, mut visited) = (&plan.model, Vec::new(), HashSet::new());
    let mut enter_body =
        |body: Option<Body>, pending: &mut Vec<_>| match body.map(|body| &model[body].kind) {
            Some(&BodyKind::Expression(root)) => {
                pending.extend(visited.insert(body).then_some(root));
                true
            }
            _ => false,
        };
    let mut is_count = enter_body(Some(body), &mut pending);
    while let Some(id) = pending.pop().filter(|_| is_count) {
        use Sna::{Cc, Cm, Fc, Ls, Q, Qc, Qm, Qz, Sc, Sm, Tc};
        match model[id] {
            Expr::Binary(Binary::Add | Binary::Subtract, left, right) => {
                pending.extend([left, right])
            }
            Expr::Formula(entity, false) => {
                is_count = enter_body(plan.get_known_body(entity), &mut pending)
            }
            Expr::Binary(Binary::Compare(_) | Binary::And | Binary::Or, ..)
            | Expr::Unary(Unary::Not, _)
            | Expr::Formula(_, true)
            | Expr::Sna(Cc | Cm | Fc | Ls | Q | Qc | Qm | Qz | Sc | Sm | Tc, _)
            | Expr::BlockSna(..)
            | Expr::Savevalue(_)
            | Expr::Number(_) => {}
            _ => is_count = false,
        }
    }
    is_count
}

impl<'a> Metric<'a> {
    /// Returns the metrics of `plan`, followed by its series.
    pub(crate) fn list_all(plan: &'a Plan) -> Vec<Self> {
        let bodies = plan.model.get_metric_bodies().into_iter();
        bodies
            .map(|body| Self {
                body,
                entities: list_read_entities(plan, body),
                first_fault: OnceLock::new(),
                is_count: is_count(plan, body),
            })
            .collect()
    }

    /// Returns the value in the current state of `model`, or NaN if there is none.
    pub(crate) fn evaluate<G: Generator, H: Host, P: Profile>(
        &self,
        model: &mut Interpreter<G, H, P>,
    ) -> f64 {
        let value = model
            .evaluate_variable(self.body)
            .inspect_err(|&fault| _ = self.first_fault.set(fault));
        value.ok().flatten().unwrap_or(f64::NAN)
    }

    /// Prints the cause of the first evaluation that failed, if any did.
    pub(crate) fn warn_of_fault(&self, file_name: &str, name: &str) {
        if let Some(fault) = self.first_fault.get() {
            print_warning(&format!("{file_name}: `{name}` has a missing value: {fault}"));
        }
    }

    /// Like [`evaluate`](Self::evaluate), but leaves the rest of the run as it would have been.
    pub(crate) fn sample<G: Generator, H: Host + Clone, P: Profile>(
        &self,
        model: &mut Interpreter<G, H, P>,
    ) -> f64 {
        let exists = |&(kind, label): &(Kind, Label<'_>)| model.report().has_entity(kind, label);
        match self.entities.as_ref().is_some_and(|entities| entities.iter().all(exists)) {
            true => self.evaluate(model),
            false => self.evaluate(&mut model.clone()),
        }
    }
}
