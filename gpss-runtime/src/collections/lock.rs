//! Exclusive access, through a shared reference, to state that reading a report computes.

use core::ops::DerefMut;

#[cfg(target_has_atomic = "8")]
#[derive(Debug, Default)]
pub(crate) struct Lock<T>(spin::mutex::SpinMutex<T, Relax>);

/// A target with no atomic operations cannot share a model between threads.
#[cfg(not(target_has_atomic = "8"))]
#[derive(Debug, Default)]
pub(crate) struct Lock<T>(core::cell::RefCell<T>);

#[cfg(all(target_has_atomic = "8", feature = "std"))]
type Relax = spin::Yield;
#[cfg(all(target_has_atomic = "8", not(feature = "std")))]
type Relax = spin::Spin;

impl<T> Lock<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(value.into())
    }

    /// Waits until no other thread has the value.
    pub(crate) fn acquire(&self) -> impl DerefMut<Target = T> {
        #[cfg(target_has_atomic = "8")]
        return self.0.lock();
        #[cfg(not(target_has_atomic = "8"))]
        return self.0.borrow_mut();
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self) -> &mut T {
        self.0.get_mut()
    }
}

impl<T: Clone> Clone for Lock<T> {
    fn clone(&self) -> Self {
        Self::new(self.acquire().clone())
    }
}
