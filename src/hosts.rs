//! Predefined implementations of [`Host`].

use crate::{Event, Host};

/// The default host. It observes no events. With `std` it prints warnings and the journal (the
/// output of SHOW and TRACE) to standard error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Console;

impl Host for Console {
    const OBSERVES: bool = false;
}

/// A host that passes every [`Event`] to a closure.
///
/// # Examples
///
/// ```
/// use gpss::{Detail, Kind, Observer, Seeded};
///
/// gpss::gpss! { model Counter = "GENERATE 10 \n SAVEVALUE Total+,2 \n TERMINATE 1"; }
///
/// let mut history = Vec::new();
/// let observer = Observer(|event| {
///     if let Detail::Changed { kind: Kind::Savevalue, value, .. } = event.detail() {
///         history.push((event.clock(), value));
///     }
/// });
/// Counter::new(Seeded::new(0), observer).start(2)?;
/// assert_eq!(history, [(10.0, 2.0), (20.0, 4.0)]);
/// # Ok::<(), gpss::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Observer<F: FnMut(Event<'_>)>(pub F);

impl<F: FnMut(Event<'_>)> Host for Observer<F> {
    #[inline(always)]
    fn observe(&mut self, event: Event<'_>) {
        self.0(event);
    }
}

#[cfg(feature = "std")]
pub use trace::Trace;

#[cfg(feature = "std")]
mod trace {
    use std::{fmt, io};

    use crate::{Event, Host};

    /// A host that writes every [`Event`], and the journal, as lines of text. Requires the `std`
    /// feature.
    ///
    /// A write error cancels the run with [`ErrorKind::Interrupted`](crate::ErrorKind::Interrupted),
    /// and [`flush`](Self::flush) then returns it.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpss::{Seeded, Trace};
    ///
    /// gpss::gpss! { model Timer = "GENERATE 10 \n TERMINATE 1"; }
    ///
    /// let mut timer = Timer::new(Seeded::new(0), Trace::new(Vec::new()));
    /// timer.start(2)?;
    /// timer.host_mut().flush()?;
    /// let text = str::from_utf8(timer.host().get_ref())?;
    /// assert_eq!(text.matches("TERMINATE").count(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[derive(Debug)]
    pub struct Trace<W> {
        writer: W,
        error: Option<io::Error>,
    }

    impl<W: io::Write> Trace<W> {
        /// Creates a host that writes to `writer`. It makes many small writes, so wrap a file in
        /// [`io::BufWriter`].
        pub fn new(writer: W) -> Self {
            Self { writer, error: None }
        }

        /// Returns a reference to the writer.
        pub fn get_ref(&self) -> &W {
            &self.writer
        }

        /// Flushes the writer.
        ///
        /// # Errors
        ///
        /// Returns the first write error since the last flush, or else any error from flushing.
        pub fn flush(&mut self) -> io::Result<()> {
            self.error.take().map_or_else(|| self.writer.flush(), Err)
        }
    }

    impl<W: io::Write> Host for Trace<W> {
        fn observe(&mut self, event: Event<'_>) {
            // The change of a savevalue has its value too.
            if !matches!(
                event.detail(),
                crate::Detail::Assigned { kind: crate::Kind::Savevalue, .. }
            ) {
                self.journal(format_args!("{event}"));
            }
        }

        fn journal(&mut self, line: fmt::Arguments<'_>) {
            if self.error.is_none() {
                self.error = writeln!(self.writer, "{line}").err();
            }
        }

        fn trace(&mut self, _: fmt::Arguments<'_>) {}

        fn proceed(&mut self, _: f64, _: i64) -> bool {
            self.error.is_none()
        }
    }
}
