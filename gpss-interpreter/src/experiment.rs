//! CONDUCT and DoCommand.

use std::cell::RefCell;
use std::sync::Arc;

use gpss_compiler::Plan;
use gpss_compiler::model::Command;
use gpss_runtime::{
    Directive, ErrorKind, ExecResult, Host, Report, Simulation, Value, emit_nested_report,
    run_nested_start,
};

use crate::code::{Code, Context};
use crate::layout::InterpreterLayout;
use crate::program::PlanProgram;

/// The context that a DoCommand needs from the CONDUCT in progress.
pub(crate) trait Experiment<S: InterpreterLayout> {
    /// Returns the latest code, which has the bodies of every DoCommand so far.
    fn get_code(&self) -> Arc<Code<S>>;

    /// Compiles and executes the commands in `text`.
    fn do_command(&self, sim: &mut Simulation<S>, text: &str) -> ExecResult;
}

struct Conduct<'a, S: InterpreterLayout> {
    /// The program with the definitions of every DoCommand so far.
    program: RefCell<PlanProgram<S>>,
    on_report: RefCell<&'a mut dyn FnMut(Report<'_>)>,
}

/// Executes the model's command at `index`.
pub(crate) fn execute_model_command<S: InterpreterLayout>(
    program: &PlanProgram<S>,
    sim: &mut Simulation<S>,
    index: usize,
    on_report: &mut dyn FnMut(Report<'_>),
) -> ExecResult<Directive> {
    let latest = program.get_latest();
    if !matches!(latest.plan.model.commands[index].command, Command::Conduct(_)) {
        return latest.code.execute_command(sim, index, None);
    }
    let conduct =
        Conduct { program: RefCell::new(latest.clone()), on_report: RefCell::new(on_report) };
    let result = latest.code.execute_command(sim, index, Some(&conduct));
    let successor = conduct.program.into_inner();
    if !Arc::ptr_eq(&successor.plan, &latest.plan) {
        latest.successor.get_or_init(|| Box::new(successor));
    }
    result
}

impl<S: InterpreterLayout> Conduct<'_, S> {
    fn replace_program(&self, sim: &mut Simulation<S>, program: PlanProgram<S>) {
        sim.metadata = Arc::clone(&program.plan);
        self.program.replace(program);
    }

    /// Keeps a loop of redefinitions from making each DoCommand slower than the one before.
    fn remove_replaced_definitions(&self, sim: &mut Simulation<S>, plan: &Plan) {
        let mut is_used = vec![false; plan.bodies.len()];
        sim.visit_bodies(&mut |body| is_used[body.index()] = true);
        if let Some((plan, new_bodies)) = plan.without_replaced_definitions(&is_used) {
            sim.visit_bodies(&mut |body| *body = new_bodies[body.index()]);
            self.replace_program(sim, PlanProgram::new(Arc::new(plan)));
        }
    }
}

impl<S: InterpreterLayout> Experiment<S> for Conduct<'_, S> {
    fn get_code(&self) -> Arc<Code<S>> {
        Arc::clone(&self.program.borrow().code)
    }

    fn do_command(&self, sim: &mut Simulation<S>, text: &str) -> ExecResult {
        let previous = self.program.borrow().clone();
        let program =
            PlanProgram::new(Arc::new(previous.plan.with_commands(text).map_err(|error| {
                sim.host.journal(format_args!("DoCommand({text:?}): {error}"));
                sim.fail(ErrorKind::Unsupported.with_message(
                    "a DoCommand was given something wrong, as the journal's last line says",
                ))
            })?));
        let is_extension = program.plan.is_extension_of(&previous.plan);
        if is_extension {
            self.replace_program(sim, program.clone());
        }
        let commands = program.plan.model.commands.iter().enumerate();
        for (index, statement) in commands.skip(previous.plan.model.commands.len()) {
            if matches!(statement.command, Command::Conduct(_)) {
                return Err(sim.fail(
                    ErrorKind::Unsupported.with_message("one experiment cannot CONDUCT another"),
                ));
            }
            sim.record_host_action();
            let prints_report = match program.code.execute_command(sim, index, None)? {
                Directive::Start { count, print } => {
                    run_nested_start(sim, &program, count).map(|()| print)?
                }
                Directive::Prime => sim.prime_after_clear(&program).map(|()| false)?,
                Directive::Report => true,
                Directive::Done | Directive::Goto(_) => false,
            };
            if prints_report {
                emit_nested_report(sim, &program, *self.on_report.borrow_mut());
            }
        }
        if is_extension {
            self.remove_replaced_definitions(sim, &program.plan);
        }
        Ok(())
    }
}

/// Evaluates `DoCommand(text)`, whose result is 0.
pub(crate) fn do_command<S: InterpreterLayout>(
    sim: &mut Simulation<S>,
    context: &Context<'_, S>,
    text: Value,
) -> ExecResult<f64> {
    let text = sim.check(text.coerce_to_text())?;
    let experiment = sim.check(context.experiment.ok_or(ErrorKind::Unsupported.with_message(
        "DoCommand works only in an EXPERIMENT, or in a procedure that one calls",
    )))?;
    experiment.do_command(sim, &text).map(|()| 0.0)
}
