//! The two ways to stop a run early: Ctrl-C and `--timeout`.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// The shell convention for a process that SIGINT ended.
pub(crate) const INTERRUPT_EXIT_CODE: i32 = 130;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Returns true if Ctrl-C has been received since [`install_ctrl_c_handler`].
pub(crate) fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

/// Makes the next Ctrl-C count as the first.
pub(crate) fn clear_interrupt() {
    IS_INTERRUPTED.store(false, Ordering::Relaxed);
}

/// Makes the first Ctrl-C set [`is_interrupted`], and the second exit the process. Idempotent.
pub(crate) fn install_ctrl_c_handler() {
    static INSTALL: Once = Once::new();
    // If installation fails, the default handler still ends the process.
    INSTALL.call_once(|| {
        _ = ctrlc::set_handler(|| {
            if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(INTERRUPT_EXIT_CODE);
            }
        });
    });
}

/// The wall-clock time at which `--timeout` expires.
#[derive(Clone, Copy)]
pub(crate) struct Deadline(Option<Instant>);

impl Deadline {
    pub(crate) const NEVER: Self = Self(None);

    /// Returns the deadline `timeout` from now. It never expires if `timeout` is `None` or overflows.
    pub(crate) fn from_timeout(timeout: Option<Duration>) -> Self {
        Self(timeout.and_then(|timeout| Instant::now().checked_add(timeout)))
    }

    pub(crate) fn is_expired(self) -> bool {
        self.0.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
