//! Warnings during a run. A model reports each kind to its host once.

use crate::execution::{ExecResult, Simulation};
use crate::interface::{Host, Layout};
use crate::language::{ErrorKind, Fault, Kind, Subject};
use crate::results::{FaultContext, format_warning};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Warning {
    RelatedStreams,
    RoundedProbability,
    LockedFacility,
    SystemNumberAsQuantity,
    ChangedCapacity,
    IgnoredStreamError,
    TextAsNumber,
    HandledReadError,
    HandledSaveError,
    UnsavedAfterFailure,
}

impl Warning {
    /// The message. `{fault}` is the fault's own message, and `{subject}` and `{value}` are its parts.
    const fn get_message_template(self) -> &'static str {
        match self {
            Self::RelatedStreams => {
                "{subject} and random stream {value} have related seeds in GPSS World, so their \
                 draws are correlated and the results can be biased"
            }
            Self::RoundedProbability => {
                "GPSS World rounds the probability {value} up to a multiple of 0.001"
            }
            Self::LockedFacility => {
                "the owner that FUNAVAIL removed requests {subject} again before FAVAIL, which in \
                 GPSS World locks the facility"
            }
            Self::SystemNumberAsQuantity => {
                "{subject} has no value, so GPSS World uses its system number, {value}"
            }
            Self::ChangedCapacity => {
                "the capacity of {subject} changes, and GPSS World computes its utilization from the \
                 new capacity alone: RESET before measuring it"
            }
            Self::IgnoredStreamError => "{fault}; GPSS World ignores this error",
            Self::TextAsNumber => "{subject} is not a number, and GPSS World reads it as {value}",
            Self::HandledReadError => "{fault}, so READ takes its exit",
            Self::HandledSaveError | Self::UnsavedAfterFailure => "{fault}; the data is not saved",
        }
    }
}

/// The warnings that a model has reported.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ReportedWarnings(u16);

impl ReportedWarnings {
    #[inline(always)]
    pub(crate) fn contains(self, warning: Warning) -> bool {
        self.0 & 1 << warning as u16 != 0
    }
}

impl<S: Layout> Simulation<S> {
    #[inline(always)]
    pub(crate) fn warn(&mut self, warning: Warning, subject: Subject, number: f64) {
        if !self.warnings.contains(warning) {
            self.report_warning(
                warning,
                ErrorKind::Unsupported.with_subject(subject).with_value(number),
            );
        }
    }

    #[cold]
    pub(crate) fn report_warning(&mut self, warning: Warning, fault: Fault) {
        let transaction = self.transactions[self.cursor.active].number;
        self.report_warning_at(
            FaultContext {
                block: self.cursor.evaluating_block,
                transaction,
                ..FaultContext::default()
            },
            warning,
            fault,
        );
    }

    #[cold]
    #[inline(never)]
    fn report_warning_at(&mut self, context: FaultContext, warning: Warning, fault: Fault) {
        if self.warnings.contains(warning) {
            return;
        }
        self.warnings.0 |= 1 << warning as u16;
        // The state view borrows the entire simulation, so the message is formatted before the host
        // is borrowed.
        let message = format_warning(
            warning.get_message_template(),
            fault,
            context,
            &self.get_state(&*self.metadata),
        );
        self.host.warn(format_args!("{message}"));
    }

    #[inline]
    pub(crate) fn warn_of_related_streams(&mut self) {
        if !self.warnings.contains(Warning::RelatedStreams)
            && let Some((first, second)) = self.random.find_related_streams()
        {
            let fault = ErrorKind::Unsupported.with_subject(Subject::Numbered(Kind::Stream, first));
            self.report_warning_at(
                FaultContext::default(),
                Warning::RelatedStreams,
                fault.with_value(second.into()),
            );
        }
    }

    /// Reports `fault` as a `warning` if `is_tolerated`, and otherwise fails with it.
    pub(crate) fn fail_or_warn(
        &mut self,
        is_tolerated: bool,
        warning: Warning,
        fault: Fault,
    ) -> ExecResult {
        self.require(is_tolerated, || fault)?;
        self.report_warning(warning, fault);
        Ok(())
    }
}
