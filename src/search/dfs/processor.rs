//! The instructions that the descent is compiled for.
//!
//! A lower bound is often a sum over pieces, and inlined among AVX2 code it can be twice as quick. Only
//! that one level is worth another copy of the user's rules.

pub(super) trait Processor: Copy {
    /// Runs `work` in a function of its own. If it holds just two references, they stay in registers.
    fn call<T>(self, work: impl FnOnce() -> T) -> T;
}

/// Whatever the program was built for.
#[derive(Clone, Copy)]
pub(super) struct Baseline;

impl Processor for Baseline {
    #[inline(never)]
    fn call<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
impl Processor for fearless_simd::Avx2 {
    #[inline(always)]
    fn call<T>(self, work: impl FnOnce() -> T) -> T {
        fearless_simd::Simd::vectorize(self, work)
    }
}

/// This processor, if it can do better than [`Baseline`]. Debug builds spare themselves the copy.
#[inline(always)]
pub(super) fn better() -> Option<impl Processor> {
    cfg_select! {
        all(any(target_arch = "x86", target_arch = "x86_64"), not(debug_assertions)) => {
            fearless_simd::Level::new().as_avx2()
        }
        _ => None::<Baseline>,
    }
}
