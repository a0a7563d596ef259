//! Runs a model compiled and interpreted, and asserts that the results are equal.

use std::fmt;

use gpss::results::Label;
use gpss::{Error, ErrorKind, Generator, Model, Report, Stop};
use gpss_compiler::{Backend, Options};
use gpss_interpreter::Interpreter;

use crate::interpreter::compile_plan;
use crate::journal::{Entry, Journal};

/// Builds a [`Case`] at time 0. Options of the macro may follow the text.
macro_rules! build_case {
    ($text:tt $(, $option:ident = $value:tt)*) => {{
        gpss::gpss! { #[gpss(lenient $(, $option = $value)*)] model Case = $text; }
        let options = gpss_compiler::Options { $($option: Some($value),)* ..Default::default() };
        crate::rules::harness::Case::new($text, options, gpss::GpssWorld::default(), |generator, journal| {
            Box::new(Case::new(generator, journal))
        })
    }};
}

/// Builds two [`Case`]s at time 0: in the default mode, and reproducing GPSS World.
macro_rules! build_both_modes {
    ($text:tt) => {{
        gpss::gpss! { #[gpss(lenient)] model Case = $text; }
        fn build_for_generator<G: gpss::Generator + 'static>(
            generator: G,
        ) -> crate::rules::harness::Case {
            crate::rules::harness::Case::new(
                $text,
                Default::default(),
                generator,
                |generator, journal| Box::new(Case::new(generator, journal)),
            )
        }
        (build_for_generator(gpss::Seeded::new(0)), build_for_generator(gpss::GpssWorld::default()))
    }};
}

/// Builds a [`Case`] of a classic dialect at time 0.
macro_rules! build_classic_case {
    ($dialect:tt, $text:tt) => {{
        gpss::gpss! { #[gpss(lenient, dialect = $dialect)] model Case = $text; }
        let dialect = $dialect.parse().ok();
        let options = gpss_compiler::Options { dialect, ..Default::default() };
        crate::rules::harness::Case::new(
            $text,
            options,
            gpss::GpssWorld::default(),
            |generator, journal| Box::new(Case::new(generator, journal)),
        )
    }};
}

/// Builds a [`Case`], and executes all its commands, which must succeed.
macro_rules! run_case {
    ($dialect:tt, $text:tt) => {{
        let mut case = build_classic_case!($dialect, $text);
        case.run().unwrap();
        case
    }};
    ($text:tt) => {{
        let mut case = build_case!($text);
        case.run().unwrap();
        case
    }};
}

/// Asserts the numbers in savevalues, which must exist.
macro_rules! assert_savevalues {
    ($case:expr, $($label:tt = $value:expr),+ $(,)?) => {
        $($case.assert_savevalue(stringify!($label), f64::from($value));)+
    };
}

/// Asserts the entry count and the current count of blocks.
macro_rules! assert_block_counts {
    ($case:expr, $($label:tt = $counts:expr),+ $(,)?) => {
        $($case.assert_block_counts(stringify!($label), $counts);)+
    };
}

/// Extends `Model`, because `Model::run_with` cannot be called on a trait object.
pub(crate) trait DynModel: Model {
    fn run_all(&mut self, on_report: &mut dyn FnMut(Report<'_>)) -> Result<Stop, Error>;
}

impl<M: Model> DynModel for M {
    fn run_all(&mut self, on_report: &mut dyn FnMut(Report<'_>)) -> Result<Stop, Error> {
        self.run_with(on_report)
    }
}

/// One model, compiled and interpreted.
pub(crate) struct Case {
    text: &'static str,
    models: [Box<dyn DynModel>; 2],
    journals: [Journal; 2],
    /// The clock at each report that the commands requested.
    pub(crate) report_times: Vec<f64>,
}

impl Case {
    pub(crate) fn new<G: Generator + 'static>(
        text: &'static str,
        options: Options,
        generator: G,
        build_compiled: fn(G, Journal) -> Box<dyn DynModel>,
    ) -> Self {
        let options =
            Options { title: "Case".into(), lenient: true, backend: Backend::Reference, ..options };
        let journals = [Journal::default(), Journal::default()];
        let interpret = |text: &str, journal: Journal| {
            let plan = compile_plan(text, &options).expect("the macro accepted this text");
            Interpreter::new(plan, generator.clone(), journal)
        };
        let compiled = build_compiled(generator.clone(), journals[0].clone());
        // The macro counts lines from the top of the Rust file, and errors include a line number.
        let get_first_line = |model: &dyn Model| model.report().block(1).unwrap().line() as usize;
        let unpadded = interpret(text, Journal::default());
        let padding = "\n".repeat(get_first_line(&*compiled) - get_first_line(&unpadded));
        let models = [compiled, Box::new(interpret(&(padding + text), journals[1].clone()))];
        Self { text, models, journals, report_times: Vec::new() }
    }

    /// Applies `action` to both models, and asserts that their results, reports, journals and
    /// warnings are equal. Returns the result.
    #[track_caller]
    pub(crate) fn apply_to_both<T: PartialEq + fmt::Debug>(
        &mut self,
        mut action: impl FnMut(&mut dyn DynModel) -> T,
    ) -> T {
        let [compiled, interpreted] = self.models.each_mut().map(|model| action(&mut **model));
        assert_eq!(compiled, interpreted, "the compiled and interpreted outcomes differ");
        self.assert_agreement();
        compiled
    }

    #[track_caller]
    fn assert_agreement(&self) {
        let [compiled, interpreted] =
            self.models.each_ref().map(|model| model.report().to_string());
        assert!(compiled == interpreted, "compiled:\n{compiled}\ninterpreted:\n{interpreted}");
        assert!(compiled.contains("END TIME"), "this is not a report:\n{compiled}");
        let [compiled, interpreted] = self.journals.each_ref().map(Journal::get_entries);
        assert_eq!(compiled, interpreted, "the journals or the warnings differ");
    }

    /// Executes all the commands.
    #[track_caller]
    pub(crate) fn run(&mut self) -> Result<Stop, Error> {
        let (outcome, reports) = self.apply_to_both(|model| {
            let mut reports = Vec::new();
            let outcome =
                model.run_all(&mut |report| reports.push((report.end_time(), report.to_string())));
            (outcome, reports)
        });
        self.report_times = reports.iter().map(|&(time, _)| time).collect();
        outcome
    }

    /// Runs through `time`.
    #[track_caller]
    pub(crate) fn run_until(&mut self, time: u32) -> Report<'_> {
        self.apply_to_both(|model| model.run_until(time.into())).unwrap();
        self.get_report()
    }

    pub(crate) fn get_report(&self) -> Report<'_> {
        self.models[0].report()
    }

    pub(crate) fn get_journal(&self) -> Vec<String> {
        let entries = self.journals[0].get_entries().into_iter();
        entries
            .filter_map(|entry| if let Entry::Line(line) = entry { Some(line) } else { None })
            .collect()
    }

    pub(crate) fn get_warnings(&self) -> Vec<String> {
        let entries = self.journals[0].get_entries().into_iter();
        entries
            .filter_map(
                |entry| if let Entry::Warning(message) = entry { Some(message) } else { None },
            )
            .collect()
    }

    /// Asserts that the run has produced exactly one warning, which contains `expected`.
    #[track_caller]
    pub(crate) fn assert_warned_once(&self, expected: &str) {
        let warnings = self.get_warnings();
        assert!(matches!(&warnings[..], [only] if only.contains(expected)), "{warnings:#?}");
    }

    /// Returns the string in the savevalue `name`, or `None` if it holds none.
    pub(crate) fn get_savevalue_text(&self, name: &str) -> Option<&str> {
        self.get_report().savevalue(name)?.text()
    }

    #[track_caller]
    pub(crate) fn assert_savevalue(&self, name: &str, expected: f64) {
        let actual =
            self.get_report().savevalue(parse_label(name)).map(|savevalue| savevalue.value());
        assert!(
            actual.is_some_and(|actual| is_close(actual, expected)),
            "savevalue {name} is {actual:?}, expected {expected}\n{}",
            self.get_report()
        );
    }

    #[track_caller]
    pub(crate) fn assert_block_counts(&self, name: &str, expected: (u64, u32)) {
        let actual = self
            .get_report()
            .block(parse_label(name))
            .map(|block| (block.entries(), block.current()));
        assert_eq!(actual, Some(expected), "block {name}\n{}", self.get_report());
    }

    /// Asserts that each `SHOW expression ; expected` printed `expected`: a number, or a quoted
    /// string. A derivation may follow a second `;`.
    #[track_caller]
    pub(crate) fn assert_show_results(&self) {
        let shows: Vec<_> =
            self.text.lines().filter(|line| line.trim().starts_with("SHOW")).collect();
        let journal = self.get_journal();
        assert!(!shows.is_empty() && shows.len() == journal.len(), "{journal:?}");
        let mismatches = shows.iter().zip(&journal).filter(|(line, shown)| {
            let expected = line.split(';').nth(1).expect("a SHOW has a comment").trim();
            match expected.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
                Some(text) => text != *shown,
                None => {
                    !shown.parse().is_ok_and(|actual| is_close(actual, expected.parse().unwrap()))
                }
            }
        });
        let mismatches: Vec<_> = mismatches.collect();
        assert!(mismatches.is_empty(), "{mismatches:#?}");
    }

    /// Asserts one run-time error for each `(label, offset, kind)`: a run that enters at `label`
    /// fails with `kind`, `offset` blocks after it. The model must start with `TRANSFER ,TG1`, so
    /// that the count of a START selects the entry block.
    #[track_caller]
    pub(crate) fn assert_errors(&mut self, expected_errors: &[(&str, u32, ErrorKind)]) {
        let mut mismatches = Vec::new();
        for &(name, offset, kind) in expected_errors {
            let entry = self.get_report().block(name).expect(name).number();
            let outcome = self.apply_to_both(|model| {
                model.restart();
                model.start(entry.into())
            });
            if outcome.map_err(|error| (error.kind(), error.block()))
                != Err((kind, Some(entry + offset)))
            {
                mismatches.push(format!(
                    "{name}: expected {kind:?} in block {}, got {outcome:?}",
                    entry + offset
                ));
            }
        }
        assert!(mismatches.is_empty(), "{mismatches:#?}");
    }
}

fn parse_label(name: &str) -> Label<'_> {
    name.parse().map_or(Label::Name(name), Label::Number)
}

fn is_close(actual: f64, expected: f64) -> bool {
    (actual - expected).abs() < 1e-6
}
