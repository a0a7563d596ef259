//! The state of a model's random streams and draw sites, and the effect of RMULT on them.

#[cfg(snapshots)]
mod saved;

#[cfg(snapshots)]
pub(crate) use saved::SavedStreams;

use crate::collections::Store;
use crate::interface::{Capacities, Layout, StoreId};
use crate::language::{Site, Slot};
use crate::random::{DefaultStream, Draw, Generator, SiteKey, VariateSource, hash_seed_parts};

/// The search for related streams runs after every pause and is quadratic, so it is limited to this
/// many streams.
const MAX_COMPARED_STREAMS: usize = 16;

/// Two Lehmer sequences keep the ratio of their seeds, and for a ratio of a to b in lowest terms
/// their correlation is about 1 / (a b).
fn are_related(first_seed: u32, second_seed: u32) -> bool {
    const MAX_PRODUCT: u64 = 100;
    let (mut divisor, mut remainder) = (first_seed, second_seed);
    while remainder > 0 {
        (divisor, remainder) = (remainder, divisor % remainder);
    }
    u64::from(first_seed / divisor) * u64::from(second_seed / divisor) <= MAX_PRODUCT
}

type StreamState<S> = <<S as Layout>::Generator as Generator>::Stream;
type SiteState<S> = <<S as Layout>::Generator as Generator>::Site;

#[derive(Clone)]
pub(crate) struct Streams<S: Layout> {
    generator: S::Generator,
    pub(crate) streams: S::Streams<(u32, StreamState<S>)>,
    sites: S::Sites<(SiteKey, SiteState<S>)>,
    /// The RMULT values of streams 1 to 8.
    rmults: [Option<u32>; 8],
    /// With the clock, determines the order of simultaneous events.
    tie_key: u64,
    /// True if the model has run since `tie_key` was set.
    is_tie_key_used: bool,
}

impl<S: Layout> Streams<S> {
    pub(crate) fn new(generator: S::Generator, capacities: &Capacities) -> Self {
        Self {
            generator,
            streams: Store::with_capacity(capacities[StoreId::Streams]),
            sites: Store::with_capacity(capacities[StoreId::Sites]),
            rmults: [None; 8],
            tie_key: 0,
            is_tie_key_used: false,
        }
    }

    /// Reinitializes every site. The caller must reopen the streams. Returns false if the sites
    /// cannot be allocated.
    pub(crate) fn restart(&mut self, seed: Option<u64>, keys: &[SiteKey]) -> bool {
        self.generator.restart(seed);
        self.rmults = [None; 8];
        self.reset_tie_key();
        self.streams.for_each_mut(|(number, _)| *number = 0);
        let is_allocated = self.sites.try_grow_to(keys.len());
        for (site, &key) in self.sites.iter_mut().zip(keys) {
            *site = (key, self.generator.open_site(key, key.stream));
        }
        is_allocated
    }

    /// Reseeds every stream and site from `seed` and `clock`. Including `clock` prevents a repeat
    /// of earlier draws.
    pub(crate) fn reseed_in_place(&mut self, seed: u64, clock: f64) {
        self.generator.restart(Some(hash_seed_parts([seed, clock.to_bits(), 0])));
        self.reset_tie_key();
        for index in 0..self.streams.len() {
            if let number @ 1.. = self.streams[index].0 {
                self.open_stream(Slot(index as u16), number);
            }
        }
        for index in 0..self.sites.len() {
            let key = self.sites[index].0;
            self.sites[index].1 = self.generator.open_site(key, self.get_rmult(key.stream));
        }
    }

    fn reset_tie_key(&mut self) {
        (self.tie_key, self.is_tie_key_used) =
            (self.generator.derive_tie_key(self.get_rmult(1)), false);
    }

    pub(crate) fn begin_run(&mut self) {
        self.is_tie_key_used = true;
    }

    /// Prevents the run after a CLEAR from repeating the order of ties at each clock value. An
    /// RMULT before the CLEAR stays in effect.
    pub(crate) fn clear(&mut self) {
        if core::mem::take(&mut self.is_tie_key_used) {
            self.tie_key = hash_seed_parts([self.tie_key, 0, 0]);
        }
    }

    /// Returns a function that draws an integer below its argument, to order the events at `time`.
    #[inline(always)]
    pub(crate) fn get_tie_sampler(&mut self, time: f64) -> impl FnMut(u32) -> u32 {
        // Every model has stream 1 in slot 0.
        self.generator.get_tie_sampler(&mut self.streams[0].1, self.tie_key ^ time.to_bits())
    }

    /// Returns the stream of `site`, if it is of the default engine.
    #[inline(always)]
    pub(crate) fn get_default_stream(&mut self, site: Site) -> Option<&mut DefaultStream> {
        S::Generator::as_default_stream(&mut self.sites[site.index()].1)
    }

    fn get_rmult(&self, number: u32) -> u32 {
        self.rmults.get(number as usize - 1).copied().flatten().unwrap_or(number)
    }

    pub(crate) fn open_stream(&mut self, slot: Slot, number: u32) {
        let rmult = self.get_rmult(number);
        self.streams[slot.index()] = (number, self.generator.open_stream(number, rmult));
    }

    /// Sets the RMULT value of stream `number`. `slot` is the stream's slot, if it has been opened.
    pub(crate) fn apply_rmult(&mut self, number: u32, slot: Option<Slot>, rmult: u32) {
        self.rmults[number as usize - 1] = Some(rmult);
        if number == 1 {
            self.reset_tie_key();
        }
        if let Some(slot) = slot {
            self.open_stream(slot, number);
        }
        for (key, site) in self.sites.iter_mut().filter(|(key, _)| key.stream == number) {
            *site = self.generator.open_site(*key, rmult);
        }
    }

    /// Returns the numbers of two streams that have been drawn from and have related seeds.
    pub(crate) fn find_related_streams(&self) -> Option<(u32, u32)> {
        let seeds = self.streams.iter().filter_map(|(number, stream)| {
            Some((*number, self.generator.find_unhashed_seed(stream)?))
        });
        let seeds = seeds.take(MAX_COMPARED_STREAMS);
        seeds.clone().enumerate().find_map(|(index, (second, second_seed))| {
            let mut earlier = seeds.clone().take(index);
            let (first, _) = earlier.find(|&(_, seed)| are_related(seed, second_seed))?;
            Some((first.min(second), first.max(second)))
        })
    }

    #[inline(always)]
    pub(crate) fn get_source(&mut self, draw: Draw) -> impl VariateSource {
        let site = draw.site.map(|site| &mut self.sites[site.index()].1);
        self.generator.get_source(&mut self.streams[draw.stream.index()].1, site)
    }
}
