//! The lines of a trace, for STEP and for `gpss run --trace`.

use std::fmt::{self, Display};

use gpss::{Detail, Event, Kind, Value};
use gpss_compiler::Plan;
use gpss_runtime::ModelMetadata;

/// Formats the events of one model.
#[derive(Clone, Debug)]
pub struct TraceFormat {
    block_texts: Vec<String>,
}

impl TraceFormat {
    /// Creates the format for the blocks of `plan`.
    pub fn new(plan: &Plan) -> Self {
        Self {
            block_texts: (0..)
                .map_while(|index| Some(plan.get_diagram_node(index)?.text.to_owned()))
                .collect(),
        }
    }

    /// Returns the line for `event`, if it is a block entry, a refusal or an assignment.
    pub fn format_event<'a>(&'a self, event: Event<'a>) -> Option<impl Display + 'a> {
        let detail = event.detail();
        matches!(detail, Detail::Entered { .. } | Detail::Refused { .. } | Detail::Assigned { .. })
            .then_some(fmt::from_fn(move |f| {
                write!(f, "time {}: ", Value::Number(event.clock()))?;
                match event.transaction() {
                    Some(number) => write!(f, "transaction {number} ")?,
                    None => f.write_str("a command ")?,
                }
                let get_text = |block: u32| {
                    self.block_texts.get(block as usize - 1).map_or("", String::as_str)
                };
                match detail {
                    Detail::Entered { block, .. } => {
                        write!(f, "enters block {block}: {}", get_text(block))
                    }
                    Detail::Refused { block, .. } => {
                        write!(f, "is refused by block {block}: {}", get_text(block))
                    }
                    Detail::Assigned { kind, entity, indices, value, text, .. } => {
                        write!(f, "sets {} {entity}", kind.get_noun())?;
                        if kind == Kind::Matrix {
                            write!(
                                f,
                                "[{}]",
                                Vec::from_iter(indices.iter().map(f64::to_string)).join(",")
                            )?;
                        }
                        match text {
                            Some(text) => write!(f, " to \"{text}\""),
                            None => write!(f, " to {}", Value::from(value)),
                        }
                    }
                    _ => Ok(()),
                }
            }))
    }
}
