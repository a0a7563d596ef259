//! GPSS World's generator, as inferred from its published reports.

use core::hint::select_unpredictable;
use core::ops::Range;

use super::logarithm::log;
use super::sealed::Sealed;
use super::{Generator, SiteKey, VariateSource, hash_seed_parts};
use crate::language::ModePolicy;

const MODULUS: u64 = (1 << 31) - 1;
const MULTIPLIER: u32 = 397_204_094;
const MILLION: u32 = 1_000_000;

/// The generator of GPSS World, which reproduces the digits of its reports. A model with this
/// generator also reproduces GPSS World's defects, and reports each to
/// [`Host::warn`](crate::interface::Host::warn).
///
/// A draw has six digits and the period is about 2^31, so use [`Seeded`] for statistical inference.
///
/// # Examples
///
/// ```
/// # use gpss_runtime::GpssWorld;
/// // As the generator argument of a model's constructor, this selects GPSS World's default seeds.
/// let generator = GpssWorld::default();
/// ```
///
/// [`Seeded`]: super::Seeded
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
pub struct GpssWorld {
    /// Set by reseeding. If `None`, the streams have GPSS World's initial states.
    seed: Option<u64>,
    /// The second of a pair of normal variates. All streams share it.
    spare_normal: Option<f64>,
}

/// A Lehmer generator, read as a stream of bytes: the low three of each state.
#[derive(Clone, Copy, Debug, Default)]
struct Lehmer {
    state: u32,
    /// The number of unread high bits among those 24: 0, 8 or 16.
    unread_bits: u32,
}

#[inline(always)]
const fn multiply_modulo(state: u32, multiplier: u32) -> u32 {
    let product = state as u64 * multiplier as u64;
    let folded = (product & MODULUS) as u32 + (product >> 31) as u32;
    (folded + (folded >> 31)) & MODULUS as u32
}

/// Returns the `unread_bits` of `state` in the low bits, followed by the bits of `next`.
#[inline(always)]
fn concatenate_bits(state: u32, next: u32, unread_bits: u32) -> u32 {
    (state & 0xFF_FFFF) >> (24 - unread_bits) | next << unread_bits
}

impl Lehmer {
    /// Reads `bits` bits: 0, 8, 16 or 24. The higher bits of the result are unspecified.
    #[inline(always)]
    fn read_bits(&mut self, bits: u32) -> u32 {
        let Self { state, unread_bits } = *self;
        let next = multiply_modulo(state, MULTIPLIER);
        let stepped = Self { state: next, unread_bits: unread_bits + 24 - bits };
        *self = match bits {
            24 => stepped,
            _ => select_unpredictable(
                bits > unread_bits,
                stepped,
                Self { state, unread_bits: unread_bits.wrapping_sub(bits) },
            ),
        };
        concatenate_bits(state, next, unread_bits)
    }

    #[inline(always)]
    fn sample_below(&mut self, bound: u32) -> u32 {
        let bits = u32::BITS - (bound - 1).leading_zeros();
        loop {
            let raw_bits = match bits.next_multiple_of(8) {
                padded_bits @ ..=24 => self.read_bits(padded_bits),
                _ => self.read_bits(24) & 0xFF_FFFF | self.read_bits(8) << 24,
            };
            let number = raw_bits & ((1u64 << bits) - 1) as u32;
            if number < bound {
                return number;
            }
        }
    }
}

const BATCH_LEN: usize = 32;
/// A stream generates batches once its `batch_score` reaches this value.
const BATCH_THRESHOLD: u32 = 6;

/// The powers of the multiplier, starting at exponent 1.
const POWERS: [u32; BATCH_LEN] = {
    let (mut powers, mut index) = ([MULTIPLIER; BATCH_LEN], 1);
    while index < BATCH_LEN {
        powers[index] = multiply_modulo(powers[index - 1], MULTIPLIER);
        index += 1;
    }
    powers
};

/// One stream, with a batch of its next uniforms and their logarithms. A logarithm has high latency
/// but also high throughput, so a batch is faster per draw.
#[derive(Clone, Debug, Default)]
pub struct Stream {
    lehmer: Lehmer,
    seed: u32,
    /// Increased by exponential draws, and decreased by draws that waste batched work.
    batch_score: u32,
    /// The indices of the unconsumed batch items.
    batch_range: Range<usize>,
    /// The state after each uniform.
    states: [u32; BATCH_LEN],
    millionths: [u32; BATCH_LEN],
    exponentials: [f64; BATCH_LEN],
}

/// The position of a [`Stream`], as a snapshot stores it. A batch only anticipates draws.
#[cfg(snapshots)]
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct SavedWorldStream {
    state: u32,
    unread_bits: u32,
    seed: u32,
}

#[cfg(snapshots)]
impl SavedWorldStream {
    /// Returns `None` for a position that no seed leads to.
    pub(crate) fn to_stream(&self) -> Option<Stream> {
        let Self { state, unread_bits, seed } = *self;
        let is_valid = [state, seed].iter().all(|&state| (1..MODULUS).contains(&state.into()))
            && matches!(unread_bits, 0 | 8 | 16);
        is_valid.then(|| Stream {
            lehmer: Lehmer { state, unread_bits },
            seed,
            ..Stream::default()
        })
    }
}

#[cfg(snapshots)]
impl GpssWorld {
    pub(crate) fn is_valid(&self) -> bool {
        self.spare_normal.is_none_or(f64::is_finite)
    }
}

/// Returns `millionths` / 10^6 in half the time of a division. The first product is exact.
#[inline(always)]
fn divide_by_million(millionths: u32) -> f64 {
    const SCALE: u64 = 1 << 52;
    const HIGH: f64 = (SCALE / MILLION as u64) as f64 / SCALE as f64;
    const LOW: f64 = (SCALE % MILLION as u64) as f64 / MILLION as f64 / SCALE as f64;
    let millionths = f64::from(millionths as i32);
    millionths * HIGH + millionths * LOW
}

impl Stream {
    #[cfg(snapshots)]
    pub(crate) fn save_state(&self) -> SavedWorldStream {
        SavedWorldStream {
            state: self.lehmer.state,
            unread_bits: self.lehmer.unread_bits,
            seed: self.seed,
        }
    }

    #[inline(always)]
    fn pop_batch_index(&mut self) -> Option<usize> {
        let index = self.batch_range.next()? % BATCH_LEN;
        self.lehmer.state = self.states[index];
        Some(index)
    }

    /// Returns a multiple of 10^-6 with fewer than `bound` millionths. `bound` is 10^6, or one more.
    #[inline(always)]
    fn sample_millionths_below(&mut self, bound: u32) -> f64 {
        self.batch_score = self.batch_score.saturating_sub(2);
        divide_by_million(match self.pop_batch_index() {
            Some(index) => self.millionths[index],
            None => self.lehmer.sample_below(bound),
        })
    }

    /// Returns an exponential variate when the batch is empty.
    #[inline(never)]
    fn sample_unbatched_exponential(&mut self) -> f64 {
        loop {
            if self.batch_score >= BATCH_THRESHOLD {
                self.fill_batch();
            }
            if let Some(index) = self.pop_batch_index() {
                return self.exponentials[index];
            }
            self.batch_score += 1;
            let millionths = self.lehmer.sample_below(MILLION);
            if millionths > 0 {
                return -log(divide_by_million(millionths));
            }
        }
    }

    /// Generates the next batch. The batch ends before any uniform that is 0 or 1.
    #[inline(never)]
    fn fill_batch(&mut self) {
        let Lehmer { mut state, unread_bits } = self.lehmer;
        let steps = (self.batch_score as usize).next_multiple_of(8).min(BATCH_LEN);
        let (mut states, mut len) = (POWERS, 0);
        states.iter_mut().for_each(|power| *power = multiply_modulo(state, *power));
        for &next in &states[..steps] {
            let millionths = concatenate_bits(state, next, unread_bits) & 0xF_FFFF;
            if matches!(millionths, 0 | MILLION) {
                break;
            }
            (self.states[len % BATCH_LEN], self.millionths[len % BATCH_LEN]) = (next, millionths);
            (state, len) = (next, len + usize::from(millionths < MILLION));
        }
        for (exponential, &millionths) in
            self.exponentials[..steps].iter_mut().zip(&self.millionths)
        {
            *exponential = -log(divide_by_million(millionths));
        }
        (self.batch_range, self.batch_score) =
            (0..len, (self.batch_score + len as u32).min(4 * BATCH_LEN as u32));
    }
}

struct WorldSource<'a> {
    stream: &'a mut Stream,
    spare_normal: &'a mut Option<f64>,
}

impl Sealed for WorldSource<'_> {}

impl VariateSource for WorldSource<'_> {
    /// `exp(-mean)` underflows slightly above this value.
    const MAX_DIRECT_COUNT: f64 = 700.0;
    const FOLLOWS_GPSS_WORLD: bool = true;

    #[inline(always)]
    fn sample_unit(&mut self) -> f64 {
        self.stream.sample_millionths_below(MILLION)
    }

    #[inline(always)]
    fn sample_closed_unit(&mut self) -> f64 {
        self.stream.sample_millionths_below(MILLION + 1)
    }

    #[inline(always)]
    fn sample_below(&mut self, bound: u32) -> u32 {
        (self.stream.batch_range.end, self.stream.batch_score) = (0, 0);
        self.stream.lehmer.sample_below(bound)
    }

    #[inline(always)]
    fn sample_exponential(&mut self) -> f64 {
        match self.stream.pop_batch_index() {
            Some(index) => self.stream.exponentials[index],
            None => self.stream.sample_unbatched_exponential(),
        }
    }

    #[inline(always)]
    fn sample_bernoulli(&mut self, per_thousand: f64) -> bool {
        // A fraction times 1000 can round to slightly above the intended integer.
        f64::from(self.sample_below(1000)) < per_thousand - 1e-9
    }

    fn sample_normal(&mut self) -> f64 {
        self.spare_normal.take().unwrap_or_else(|| {
            loop {
                let (a, b) = (2.0 * self.sample_unit() - 1.0, 2.0 * self.sample_unit() - 1.0);
                let w = a * a + b * b;
                if w <= 1.0 && w > 0.0 {
                    let y = libm::sqrt(-2.0 * log(w) / w);
                    *self.spare_normal = Some(b * y);
                    return a * y;
                }
            }
        })
    }
}

impl Sealed for GpssWorld {}

impl Generator for GpssWorld {
    const POLICY: ModePolicy = ModePolicy::GPSS_WORLD;
    type Stream = Stream;
    type Site = ();

    fn open_stream(&mut self, number: u32, rmult: u32) -> Stream {
        let seed = self
            .seed
            .map_or(rmult.into(), |seed| hash_seed_parts([seed, number.into(), rmult.into()]));
        let seed = (seed % MODULUS).max(1) as u32;
        Stream { lehmer: Lehmer { state: seed, unread_bits: 0 }, seed, ..Stream::default() }
    }

    fn find_unhashed_seed(&self, stream: &Stream) -> Option<u32> {
        (self.seed.is_none() && stream.lehmer.state != stream.seed).then_some(stream.seed)
    }

    fn open_site(&self, _: SiteKey, _: u32) {}

    #[inline(always)]
    fn get_source<'a>(
        &'a mut self,
        stream: &'a mut Stream,
        _: Option<&'a mut ()>,
    ) -> impl VariateSource {
        WorldSource { stream, spare_normal: &mut self.spare_normal }
    }

    fn derive_tie_key(&self, _: u32) -> u64 {
        0
    }

    #[inline(always)]
    fn get_tie_sampler<'a>(
        &'a mut self,
        first_stream: &'a mut Stream,
        _: u64,
    ) -> impl FnMut(u32) -> u32 {
        let mut source = self.get_source(first_stream, None);
        move |bound| source.sample_below(bound)
    }

    fn as_default_stream(_: &mut ()) -> Option<&mut super::DefaultStream> {
        None
    }

    fn restart(&mut self, seed: Option<u64>) {
        *self = Self { seed: seed.or(self.seed), spare_normal: None };
    }
}

#[cfg(test)]
mod tests {
    use std::{format, string::String, vec::Vec};

    use super::*;
    use crate::random::Distribution;

    fn collect_draws<T>(
        seed: u32,
        count: usize,
        mut draw: impl FnMut(&mut WorldSource<'_>) -> T,
    ) -> Vec<T> {
        let mut stream = GpssWorld::default().open_stream(seed, seed);
        let mut source = WorldSource { stream: &mut stream, spare_normal: &mut None };
        (0..count).map(|_| draw(&mut source)).collect()
    }

    fn format_samples(distribution: Distribution, arguments: &[f64], count: usize) -> String {
        collect_draws(1, count, |source| {
            format!("{:.5} ", distribution.sample(source, arguments).unwrap())
        })
        .concat()
        .replace(".00000", "")
    }

    #[test]
    fn bounded_integers_match_gpss_world() {
        assert_eq!(
            collect_draws(1, 6, |source| source.sample_below(256)),
            [0x7e, 0xda, 0xac, 0xf5, 0xdd, 0x2b]
        );
        assert_eq!(
            collect_draws(1, 4, |source| source.sample_below(MILLION)),
            [842366, 777717, 880991, 260493]
        );
        assert_eq!(
            collect_draws(2, 3, |source| source.sample_below(MILLION)),
            [636156, 506859, 713406]
        );
        assert_eq!(
            collect_draws(1, 5, |source| source.sample_below(1000)),
            [638, 428, 989, 351, 301]
        );
        let mixed = collect_draws(1, 3, |source| {
            (source.sample_below(MILLION), source.sample_below(1), source.sample_below(1000))
        });
        assert_eq!(mixed, [(842366, 0, 501), (89899, 0, 301), (78841, 0, 786)]);
        assert_eq!(
            collect_draws(1, 1_000_004, |source| u64::from(source.sample_below(MILLION)))
                .iter()
                .sum::<u64>(),
            499_763_823_429
        );
    }

    #[test]
    fn divide_by_million_is_correctly_rounded() {
        assert!((0..=MILLION).all(|count| divide_by_million(count) == f64::from(count) / 1e6));
    }

    #[test]
    fn batching_preserves_the_sequence() {
        let mut reference = Lehmer { state: 1, unread_bits: 0 };
        let (mut draw_index, mut batched_count) = (0u32, 0);
        collect_draws(1, 5_000_000, |source| {
            draw_index += 1;
            batched_count += usize::from(!source.stream.batch_range.is_empty());
            match draw_index.wrapping_mul(0x9E37_79B1) >> 22 {
                bound @ 1..4 => {
                    assert_eq!(
                        source.sample_below(200 * bound),
                        reference.sample_below(200 * bound)
                    )
                }
                4 => assert_eq!(source.sample_below(1 << 30), reference.sample_below(1 << 30)),
                100..200 => assert_eq!(
                    source.sample_closed_unit(),
                    f64::from(reference.sample_below(MILLION + 1)) / 1e6
                ),
                5..100 => {
                    assert_eq!(
                        source.sample_unit(),
                        f64::from(reference.sample_below(MILLION)) / 1e6
                    )
                }
                _ => {
                    let millionths = std::iter::repeat_with(|| reference.sample_below(MILLION))
                        .find(|&count| count > 0);
                    assert_eq!(
                        source.sample_exponential(),
                        -libm::log(f64::from(millionths.unwrap()) / 1e6)
                    );
                }
            }
        });
        assert!(batched_count > 4_000_000, "only {batched_count} draws were batched");
    }

    #[test]
    fn variates_match_gpss_world() {
        assert_eq!(
            format_samples(Distribution::Exponential, &[0.0, 30.0], 3),
            "5.14622 7.54178 3.80124 "
        );
        assert_eq!(
            format_samples(Distribution::Normal, &[0.0, 1.0], 4),
            "0.55118 0.44710 0.54949 -0.34543 "
        );
        assert_eq!(format_samples(Distribution::DUniform, &[1.0, 5.0], 4), "5 4 5 2 ");
        assert_eq!(format_samples(Distribution::Poisson, &[5.0], 8), "5 4 8 4 3 7 2 5 ");
        assert_eq!(
            format_samples(Distribution::Gamma, &[0.0, 2.0, 2.0], 3),
            "12.70584 3.67655 2.75724 "
        );
        assert_eq!(format_samples(Distribution::Binomial, &[6.0, 0.5], 8), "3 2 3 3 3 1 4 4 ");
        assert_eq!(format_samples(Distribution::Geometric, &[0.2], 8), "0 1 0 6 3 11 17 0 ");
    }

    #[test]
    fn only_a_closed_unit_can_be_one() {
        assert!(collect_draws(1, 4_000_000, |source| source.sample_closed_unit()).contains(&1.0));
        assert!(!collect_draws(1, 4_000_000, |source| source.sample_unit()).contains(&1.0));
    }

    #[test]
    fn exponential_skips_zero_uniforms() {
        assert!(collect_draws(1, 4_000_000, |source| source.sample_below(MILLION)).contains(&0));
        assert!(
            collect_draws(1, 4_000_000, |source| source.sample_exponential())
                .iter()
                .all(|variate| variate.is_finite())
        );
    }
}
