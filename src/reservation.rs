//! Reserves the memory of a model, without exhausting the address space of the process.

use core::sync::atomic::{AtomicUsize, Ordering};

use gpss_runtime::{Error, Model};

/// Changes whenever a reservation fails. Some targets can only load and store it.
static FAILURE_COUNT: AtomicUsize = AtomicUsize::new(0);

/// Returns the model that `create` constructs.
///
/// # Errors
///
/// Fails if a reservation has failed meanwhile.
pub fn try_reserve_model<M: Model>(create: impl FnOnce() -> M) -> Result<M, Error> {
    let (failure_count, model) = (FAILURE_COUNT.load(Ordering::Relaxed), create());
    match FAILURE_COUNT.load(Ordering::Relaxed) == failure_count {
        true => Ok(model),
        false => Err(model.get_typed_engine().build_memory_error()),
    }
}

/// Reserves `capacity` items in all, if it can. Otherwise a run may still need less, and `items`
/// grows on demand.
#[cfg(feature = "alloc")]
pub(crate) fn reserve_items<T>(items: &mut alloc::vec::Vec<T>, capacity: usize) {
    if capacity <= items.capacity() {
        return;
    }
    let is_reserved = items.try_reserve_exact(capacity - items.len()).is_ok();
    #[cfg(all(feature = "std", unix))]
    let is_reserved = is_reserved && headroom::is_left_after(capacity * size_of::<T>());
    if !is_reserved {
        items.shrink_to_fit();
        FAILURE_COUNT
            .store(FAILURE_COUNT.load(Ordering::Relaxed).wrapping_add(1), Ordering::Relaxed);
    }
}

/// Under a limit on address space, a reservation that takes the last of it would make any other
/// allocation abort the process.
#[cfg(all(feature = "std", unix))]
mod headroom {
    use core::sync::atomic::{AtomicUsize, Ordering};

    /// The address space that reservations leave to the application. glibc takes 64 MiB of it for
    /// each new thread.
    const HEADROOM_BYTES: usize = 256 << 20;

    /// A probe takes two system calls, so one is made for this many bytes of later reservations.
    const PROBE_INTERVAL_BYTES: usize = 512 << 20;

    /// The bytes that can be reserved before the next probe.
    static REMAINING_BYTES: AtomicUsize = AtomicUsize::new(0);

    /// A reservation of less is an ordinary allocation.
    const MIN_BYTES: usize = 64 << 10;

    fn can_reserve(byte_count: usize) -> bool {
        core::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(byte_count).is_ok()
    }

    /// Returns true if the headroom is left, after `byte_count` have been reserved.
    pub(super) fn is_left_after(byte_count: usize) -> bool {
        let consume = |remaining: usize| remaining.checked_sub(byte_count);
        if byte_count < MIN_BYTES
            || REMAINING_BYTES.try_update(Ordering::Relaxed, Ordering::Relaxed, consume).is_ok()
        {
            return true;
        }
        let is_interval_available = can_reserve(HEADROOM_BYTES + PROBE_INTERVAL_BYTES);
        REMAINING_BYTES
            .store(if is_interval_available { PROBE_INTERVAL_BYTES } else { 0 }, Ordering::Relaxed);
        is_interval_available || can_reserve(HEADROOM_BYTES)
    }
}
