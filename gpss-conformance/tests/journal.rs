//! The host of the tests. They share one type, because each host type compiles the interpreter again
//! for every generator and profile.

use std::fmt;
use std::sync::{Arc, Mutex};

use gpss::Host;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Entry {
    Line(String),
    Warning(String),
}

/// Records the journal and the warnings. Its clones share one record.
#[derive(Clone, Default)]
pub(crate) struct Journal(Arc<Mutex<Vec<Entry>>>);

impl Journal {
    pub(crate) fn push_entry(&self, entry: Entry) {
        self.0.lock().unwrap().push(entry);
    }

    pub(crate) fn get_entries(&self) -> Vec<Entry> {
        self.0.lock().unwrap().clone()
    }
}

impl Host for Journal {
    const OBSERVES: bool = false;

    fn journal(&mut self, line: fmt::Arguments<'_>) {
        self.push_entry(Entry::Line(line.to_string()));
    }

    fn warn(&mut self, message: fmt::Arguments<'_>) {
        self.push_entry(Entry::Warning(message.to_string()));
    }
}
