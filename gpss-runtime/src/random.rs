//! Random numbers: two generators, and samplers that are generic over them.

mod arrival_rates;
mod distribution;
mod draw;
mod function_table;
mod logarithm;
mod seeded;
mod world;

pub(crate) use arrival_rates::RateCurve;

pub use distribution::Distribution;
pub use draw::{Draw, SiteKey};
pub use function_table::{FunctionKind, Point, prepare_points};
pub(crate) use function_table::{
    count_points_below, draw_column, draw_interpolated, find_step_index, interpolate,
};
pub(crate) use seeded::DefaultStream;
pub use seeded::Seeded;
pub use world::GpssWorld;
#[cfg(snapshots)]
pub(crate) use world::{SavedWorldStream, Stream as WorldStream};

use crate::collections::Item;
use crate::language::ModePolicy;

mod sealed {
    /// A supertrait that other crates cannot name, and so cannot implement.
    pub trait Sealed {}
}

/// A source of the basic variates from which every distribution is sampled.
///
/// This trait is sealed.
pub trait VariateSource: sealed::Sealed {
    /// The maximum mean or trial count that is sampled by direct counting. Larger values use a
    /// method that takes logarithmic time.
    const MAX_DIRECT_COUNT: f64;
    /// True if each sampler must consume exactly the draws that GPSS World's does.
    const FOLLOWS_GPSS_WORLD: bool;

    /// Returns a uniform variate in [0, 1).
    fn sample_unit(&mut self) -> f64;

    /// Returns a uniform integer in `0..bound`. `bound` must not be 0.
    fn sample_below(&mut self, bound: u32) -> u32;

    /// Returns an exponential variate with mean 1.
    fn sample_exponential(&mut self) -> f64;

    /// Returns a standard normal variate.
    fn sample_normal(&mut self) -> f64;

    /// Returns true with probability `per_thousand` / 1000.
    fn sample_bernoulli(&mut self, per_thousand: f64) -> bool;

    /// Returns a uniform variate in [0, 1].
    #[inline(always)]
    fn sample_closed_unit(&mut self) -> f64 {
        self.sample_unit()
    }

    /// Returns a uniform variate in (0, 1).
    #[inline]
    fn sample_positive_unit(&mut self) -> f64 {
        loop {
            let unit = self.sample_unit();
            if unit > 0.0 {
                return unit;
            }
        }
    }
}

/// Draws the SNA `RN`: an integer from 0 to 999.
#[inline(always)]
pub(crate) fn sample_random_number(source: &mut impl VariateSource) -> f64 {
    source.sample_below(1000).into()
}

/// Maps the uniform variate `unit` to a number within `half_width` of `mean`.
#[inline(always)]
pub(crate) fn scale_to_spread(unit: f64, mean: f64, half_width: f64) -> f64 {
    mean - half_width + 2.0 * half_width * unit
}

/// The random number generator of a model: [`Seeded`] or [`GpssWorld`].
///
/// This trait is sealed. To use another engine, pass it as the type parameter of [`Seeded`].
pub trait Generator: sealed::Sealed + Clone + Send + 'static {
    /// The mode that the generator selects.
    #[doc(hidden)]
    const POLICY: ModePolicy;
    /// The state of one stream number.
    #[doc(hidden)]
    type Stream: Item + 'static;
    /// The state of one draw site.
    #[doc(hidden)]
    type Site: Item + 'static;

    /// Creates the state of stream `number`. `rmult` is its RMULT value, or by default `number`.
    #[doc(hidden)]
    fn open_stream(&mut self, number: u32, rmult: u32) -> Self::Stream;

    /// Creates the state of the draw site `key`. `rmult` is the RMULT value of its stream.
    #[doc(hidden)]
    fn open_site(&self, key: SiteKey, rmult: u32) -> Self::Site;

    /// Returns the source for a draw from `stream`, at `site` if that is known.
    #[doc(hidden)]
    fn get_source<'a>(
        &'a mut self,
        stream: &'a mut Self::Stream,
        site: Option<&'a mut Self::Site>,
    ) -> impl VariateSource;

    /// Returns the key from which ties are ordered, if the RMULT value of stream 1 is `rmult`.
    #[doc(hidden)]
    fn derive_tie_key(&self, rmult: u32) -> u64;

    /// Returns a function that draws an integer below its argument, to order the events of one
    /// instant. It draws either from `first_stream` or from a sequence that `instant_key` selects.
    #[doc(hidden)]
    fn get_tie_sampler<'a>(
        &'a mut self,
        first_stream: &'a mut Self::Stream,
        instant_key: u64,
    ) -> impl FnMut(u32) -> u32;

    /// Returns `site` if it is a stream of the default engine, which batch execution requires.
    #[doc(hidden)]
    fn as_default_stream(site: &mut Self::Site) -> Option<&mut DefaultStream>;

    /// Returns the seed of `stream` if it has been drawn from and related seeds yield correlated
    /// draws.
    #[doc(hidden)]
    fn find_unhashed_seed(&self, stream: &Self::Stream) -> Option<u32>;

    /// Discards any cached variate, and replaces the seed if `seed` is `Some`.
    #[doc(hidden)]
    fn restart(&mut self, seed: Option<u64>);
}

/// Advances the `state` of SplitMix64 (Steele, Lea and Flood, 2014), and returns its next output.
#[inline(always)]
fn draw_split_mix(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let z = (*state ^ *state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ z >> 31
}

/// Hashes `parts` with SplitMix64.
#[inline]
pub fn hash_seed_parts(parts: [u64; 3]) -> u64 {
    parts.iter().fold(0, |hash, part| draw_split_mix(&mut (hash ^ part)))
}
