//! Run-time selection of the instruction set of a kernel. No result depends on it.

/// Calls `kernel` as a function of its own, so that the code around it does not compete for its
/// registers.
#[inline(never)]
pub(super) fn run_outlined<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}

/// Like [`run_outlined`], but `kernel` is compiled for AVX2 if the processor has it. Only code that
/// is inlined in `kernel` is compiled that way.
#[cfg(all(feature = "std", target_arch = "x86_64"))]
#[multiversion::multiversion(
    targets("x86_64+avx2+bmi1+bmi2+fma+lzcnt+popcnt"),
    attrs(inline(never))
)]
pub(super) fn run_vectorized<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}

#[cfg(not(all(feature = "std", target_arch = "x86_64")))]
pub(super) use run_outlined as run_vectorized;
