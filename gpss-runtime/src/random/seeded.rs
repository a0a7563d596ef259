//! The default generator, with one stream for each draw site.

use core::any::Any;
use core::marker::PhantomData;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::sealed::Sealed;
use super::{Generator, SiteKey, VariateSource, draw_split_mix, hash_seed_parts};
use crate::language::ModePolicy;

/// A generator that derives all of a model's streams from one seed, using any seedable engine `R`.
///
/// Each location in the model that draws random numbers has its own stream, so two scenarios with
/// the same seed have the same arrivals and service times.
///
/// # Examples
///
/// ```
/// # use gpss_runtime::Seeded;
/// use rand::rngs::Xoshiro128PlusPlus;
///
/// // Either value is the generator argument of a model's constructor.
/// let default_engine = Seeded::new(42);
/// let custom_engine = Seeded::<Xoshiro128PlusPlus>::with_engine(42);
/// ```
#[derive(Debug)]
pub struct Seeded<R = Xoshiro256PlusPlus> {
    pub(crate) seed: u64,
    generator: PhantomData<fn() -> R>,
}

impl Seeded {
    /// Creates a generator of xoshiro256++ streams derived from `seed`.
    pub const fn new(seed: u64) -> Self {
        Self::with_engine(seed)
    }
}

impl<R> Seeded<R> {
    /// Creates a generator of streams of the engine `R`, derived from `seed`.
    pub const fn with_engine(seed: u64) -> Self {
        Self { seed, generator: PhantomData }
    }
}

impl<R> Clone for Seeded<R> {
    fn clone(&self) -> Self {
        Self::with_engine(self.seed)
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
pub struct Stream<R> {
    engine: R,
    /// An exponential variate generated one draw early, so that selecting the next event never
    /// stalls on the engine.
    next_exponential: f64,
}

/// A stream of the engine that [`Seeded::new`] selects.
pub(crate) type DefaultStream = Stream<Xoshiro256PlusPlus>;

impl<R: Rng + SeedableRng + Clone> Stream<R> {
    fn new(seed: u64) -> Self {
        let mut stream = Self { engine: R::seed_from_u64(seed), next_exponential: 0.0 };
        stream.next_exponential = stream.generate_exponential();
        stream
    }
}

#[cfg(snapshots)]
impl DefaultStream {
    /// Returns false for a state that no seed produces. The engine never leaves its state of zeros.
    pub(crate) fn is_valid(&self) -> bool {
        let mut engine = self.engine.clone();
        engine.next_u64();
        engine != self.engine && (0.0..=f64::MAX).contains(&self.next_exponential)
    }
}

impl<R: SeedableRng> Default for Stream<R> {
    fn default() -> Self {
        Self { engine: R::seed_from_u64(0), next_exponential: 0.0 }
    }
}

impl<R> Sealed for Seeded<R> {}

impl<R: Rng + SeedableRng + Clone + Send + 'static> Generator for Seeded<R> {
    const POLICY: ModePolicy = ModePolicy::DEFAULT;
    type Stream = Stream<R>;
    type Site = Stream<R>;

    fn open_stream(&mut self, number: u32, rmult: u32) -> Stream<R> {
        self.open_site(SiteKey { stream: number, ordinal: u32::MAX - 1 }, rmult)
    }

    fn open_site(&self, key: SiteKey, rmult: u32) -> Stream<R> {
        let site = u64::from(key.stream) << 32 | u64::from(key.ordinal);
        Stream::new(hash_seed_parts([self.seed, site, rmult.into()]))
    }

    #[inline(always)]
    fn get_source<'a>(
        &'a mut self,
        stream: &'a mut Stream<R>,
        site: Option<&'a mut Stream<R>>,
    ) -> impl VariateSource {
        site.unwrap_or(stream)
    }

    fn derive_tie_key(&self, rmult: u32) -> u64 {
        // No site has stream number 0.
        hash_seed_parts([self.seed, 0, rmult.into()])
    }

    /// The order of one instant does not depend on the ties before it, so batch execution need not
    /// find the ties that have no effect.
    #[inline(always)]
    fn get_tie_sampler<'a>(
        &'a mut self,
        _: &'a mut Stream<R>,
        mut instant_key: u64,
    ) -> impl FnMut(u32) -> u32 {
        move |bound| sample_bounded(bound, || draw_split_mix(&mut instant_key))
    }

    #[inline(always)]
    fn as_default_stream(site: &mut Stream<R>) -> Option<&mut DefaultStream> {
        (site as &mut dyn Any).downcast_mut()
    }

    fn find_unhashed_seed(&self, _: &Stream<R>) -> Option<u32> {
        None
    }

    fn restart(&mut self, seed: Option<u64>) {
        self.seed = seed.unwrap_or(self.seed);
    }
}

/// Layers of equal area under a decreasing density. Layer 0 is the base, with the tail.
struct Ziggurat {
    /// For each layer: the factor from 53 random bits to a point in it, and the minimum random word
    /// whose point needs the density test.
    layers: [(f64, u64); LAYERS],
    heights: [f64; LAYERS + 1],
    /// The start of the tail.
    tail: f64,
}

include!(concat!(env!("OUT_DIR"), "/ziggurat.rs"));

#[inline(always)]
fn bits_to_unit(bits: u64) -> f64 {
    (bits >> 11) as i64 as f64 / (1u64 << 53) as f64
}

/// Lemire's method (2019). It is not `rand`'s, whose digits depend on its Cargo features.
#[inline(always)]
fn sample_bounded(bound: u32, mut draw_bits: impl FnMut() -> u64) -> u32 {
    loop {
        let product = (draw_bits() >> 32) * u64::from(bound);
        let low = product as u32;
        if low >= bound || low >= bound.wrapping_neg() % bound {
            return (product >> 32) as u32;
        }
    }
}

impl Ziggurat {
    /// Returns a point in a random layer, with the layer if the point needs the density test.
    #[inline(always)]
    fn sample_point(&self, bits: u64) -> (f64, Option<usize>) {
        let layer = bits as usize % LAYERS;
        let (scale, min_tested_bits) = self.layers[layer];
        ((bits >> 11) as i64 as f64 * scale, (bits >= min_tested_bits).then_some(layer))
    }

    /// Returns the height at the fraction `unit` of `layer`.
    fn get_height(&self, layer: usize, unit: f64) -> f64 {
        self.heights[layer] + (self.heights[layer + 1] - self.heights[layer]) * unit
    }
}

/// Returns true if the point of `layer` at `x` and `height` is under the exponential density. Bounds
/// on the density decide almost every case, with the same result as `exp`.
fn is_under_exponential(layer: usize, x: f64, height: f64) -> bool {
    const MARGIN: f64 = 1e-12;
    // The density is the height of the layer's base times e^distance, and the distance is below 1.
    let distance = EXPONENTIAL.layers[layer].0 * (1u64 << 53) as f64 - x;
    let base = EXPONENTIAL.heights[layer];
    let lower_bound = base * (1.0 + distance - MARGIN);
    let upper_bound = base * (1.0 + distance + distance * distance + MARGIN);
    if (lower_bound <= height) & (height <= upper_bound) {
        height < libm::exp(-x)
    } else {
        height < lower_bound
    }
}

impl<R: Rng + Clone> Stream<R> {
    /// Calls `sample` on a copy, so that the address of a local stream does not escape and the
    /// stream can stay in registers.
    #[inline(always)]
    fn sample_on_copy(&mut self, sample: impl FnOnce(&mut Self) -> f64) -> f64 {
        let mut copy = self.clone();
        let variate = sample(&mut copy);
        *self = copy;
        variate
    }

    #[inline(always)]
    fn generate_exponential(&mut self) -> f64 {
        match EXPONENTIAL.sample_point(self.engine.next_u64()) {
            (x, None) => x,
            (x, Some(layer)) => self.sample_on_copy(|copy| copy.sample_exponential_slow(x, layer)),
        }
    }

    #[cold]
    #[inline(never)]
    fn sample_exponential_slow(mut self: &mut Self, x: f64, layer: usize) -> f64 {
        match layer {
            0 => EXPONENTIAL.tail + self.generate_exponential(),
            _ if is_under_exponential(
                layer,
                x,
                EXPONENTIAL.get_height(layer, self.sample_unit()),
            ) =>
            {
                x
            }
            _ => self.generate_exponential(),
        }
    }

    #[cold]
    #[inline(never)]
    fn sample_normal_slow(mut self: &mut Self, x: f64, layer: usize) -> f64 {
        let tail = NORMAL.tail;
        match layer {
            0 => loop {
                let excess = self.sample_exponential() / tail;
                if 2.0 * self.sample_exponential() > excess * excess {
                    return tail + excess;
                }
            },
            _ if NORMAL.get_height(layer, self.sample_unit()) < libm::exp(-x * x / 2.0) => x,
            _ => self.sample_normal().abs(),
        }
    }
}

impl<R> Sealed for &mut Stream<R> {}

impl<R: Rng + Clone> VariateSource for &mut Stream<R> {
    const MAX_DIRECT_COUNT: f64 = 24.0;
    const FOLLOWS_GPSS_WORLD: bool = false;

    #[inline(always)]
    fn sample_unit(&mut self) -> f64 {
        bits_to_unit(self.engine.next_u64())
    }

    #[inline(always)]
    fn sample_bernoulli(&mut self, per_thousand: f64) -> bool {
        self.sample_unit() * 1000.0 < per_thousand
    }

    #[inline(always)]
    fn sample_below(&mut self, bound: u32) -> u32 {
        sample_bounded(bound, || self.engine.next_u64())
    }

    #[inline(always)]
    fn sample_exponential(&mut self) -> f64 {
        let generated = self.generate_exponential();
        core::mem::replace(&mut self.next_exponential, generated)
    }

    #[inline(always)]
    fn sample_normal(&mut self) -> f64 {
        let bits = self.engine.next_u64();
        let magnitude = match NORMAL.sample_point(bits) {
            (x, None) => x,
            (x, Some(layer)) => self.sample_on_copy(|copy| copy.sample_normal_slow(x, layer)),
        };
        let sign = (bits / LAYERS as u64) << 63;
        f64::from_bits(magnitude.to_bits() | sign)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_on_the_exponential_density_agree_with_exp() {
        let get_edge = |layer: usize| {
            EXPONENTIAL.layers.get(layer).map_or(0.0, |(scale, _)| scale * (1u64 << 53) as f64)
        };
        for layer in 1..LAYERS {
            for step in 0..20 {
                let x = get_edge(layer + 1)
                    + (get_edge(layer) - get_edge(layer + 1)) * f64::from(step) / 20.0;
                let density = libm::exp(-x);
                for factor in [0.99, 1.0 - 1e-6, 1.0 - 1e-15, 1.0, 1.0 + 1e-6, 1.01] {
                    assert_eq!(
                        is_under_exponential(layer, x, density * factor),
                        factor < 1.0,
                        "{layer} {x}"
                    );
                }
            }
        }
    }
}
