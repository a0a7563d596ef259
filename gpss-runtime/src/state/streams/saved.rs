//! The state of the generator and its streams, as a snapshot stores it.

use core::any::Any;
use std::vec::Vec;

use serde::{Deserialize, Serialize};

use super::Streams;
use crate::interface::Layout;
use crate::random::{DefaultStream, GpssWorld, SavedWorldStream, Seeded, WorldStream};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedStreams {
    generator: SavedGenerator,
    rmults: [Option<u32>; 8],
    tie_key: u64,
    is_tie_key_used: bool,
}

/// The streams are in order of number, and the sites in order of their position in the model.
#[derive(Serialize, Deserialize)]
enum SavedGenerator {
    Seeded { seed: u64, streams: Vec<DefaultStream>, sites: Vec<DefaultStream> },
    GpssWorld { generator: GpssWorld, streams: Vec<SavedWorldStream> },
}

impl<S: Layout> Streams<S> {
    /// Returns the slots of the open streams, in order of number.
    fn list_open_slots(&self) -> Vec<usize> {
        let mut slots =
            Vec::from_iter((0..self.streams.len()).filter(|&slot| self.streams[slot].0 > 0));
        slots.sort_by_key(|&slot| self.streams[slot].0);
        slots
    }

    /// Returns `None` if the generator has a custom engine.
    pub(crate) fn save_state(&self) -> Option<SavedStreams> {
        let streams =
            self.list_open_slots().into_iter().map(|slot| &self.streams[slot].1 as &dyn Any);
        let generator = match (&self.generator as &dyn Any).downcast_ref() {
            Some(&generator) => SavedGenerator::GpssWorld {
                generator,
                streams: streams
                    .map(|stream| stream.downcast_ref().map(WorldStream::save_state))
                    .collect::<Option<_>>()?,
            },
            None => SavedGenerator::Seeded {
                seed: (&self.generator as &dyn Any).downcast_ref::<Seeded>()?.seed,
                streams: streams
                    .map(|stream| stream.downcast_ref().cloned())
                    .collect::<Option<_>>()?,
                sites: self
                    .sites
                    .iter()
                    .map(|(_, site)| (site as &dyn Any).downcast_ref().cloned())
                    .collect::<Option<_>>()?,
            },
        };
        Some(SavedStreams {
            generator,
            rmults: self.rmults,
            tie_key: self.tie_key,
            is_tie_key_used: self.is_tie_key_used,
        })
    }

    /// Returns `None` unless `saved` is a valid state of the same generator and open streams.
    pub(crate) fn load_state(&mut self, saved: &SavedStreams) -> Option<()> {
        fn assign<T: Any>(cell: &mut dyn Any, value: Option<T>) -> Option<()> {
            *cell.downcast_mut()? = value?;
            Some(())
        }
        let copy_stream = |stream: &DefaultStream| stream.is_valid().then(|| stream.clone());
        let slots = self.list_open_slots();
        match &saved.generator {
            SavedGenerator::Seeded { seed, streams, sites } => {
                (streams.len() == slots.len() && sites.len() == self.sites.len()).then_some(())?;
                assign(&mut self.generator, Some(Seeded::new(*seed)))?;
                (slots.into_iter().zip(streams)).try_for_each(|(slot, stream)| {
                    assign(&mut self.streams[slot].1, copy_stream(stream))
                })?;
                (self.sites.iter_mut().zip(sites))
                    .try_for_each(|((_, own), site)| assign(own, copy_stream(site)))?;
            }
            SavedGenerator::GpssWorld { generator, streams } => {
                (streams.len() == slots.len() && generator.is_valid()).then_some(())?;
                assign(&mut self.generator, Some(*generator))?;
                (slots.into_iter().zip(streams)).try_for_each(|(slot, stream)| {
                    assign(&mut self.streams[slot].1, stream.to_stream())
                })?;
            }
        }
        (self.rmults, self.tie_key, self.is_tie_key_used) =
            (saved.rmults, saved.tie_key, saved.is_tie_key_used);
        Some(())
    }
}
