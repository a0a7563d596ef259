//! The checkpoints from which earlier states are replayed.

/// The limits on the checkpoints. Two are kept even if they exceed the size.
const MAX_CHECKPOINTS: usize = 64;
const MAX_TOTAL_BYTES: usize = 256 << 20;
/// The minimum number of block entries between checkpoints. Replaying them takes a few milliseconds.
const MIN_INTERVAL: u64 = 200_000;
/// A large state has one more entry between checkpoints for each of this many bytes, so that cloning
/// it takes a small share of the run.
const BYTES_PER_ENTRY: usize = 12;

pub(crate) struct Checkpoint<T> {
    pub(crate) state: T,
    /// The number of block entries before the state.
    pub(crate) position: u64,
    pub(crate) byte_count: usize,
    /// True if a command has produced the state, so that no replay can.
    pub(crate) is_pinned: bool,
}

/// At least one checkpoint, in order of position. Those far from the last are sparse.
pub(crate) struct History<T>(Vec<Checkpoint<T>>);

impl<T> History<T> {
    pub(crate) fn new(first: Checkpoint<T>) -> Self {
        Self(vec![first])
    }

    pub(crate) fn get_first_position(&self) -> u64 {
        self.0[0].position
    }

    /// Returns the position at which the next checkpoint is due.
    pub(crate) fn get_due_position(&self) -> u64 {
        let last = &self.0[self.0.len() - 1];
        last.position + MIN_INTERVAL.max((last.byte_count / BYTES_PER_ENTRY) as u64)
    }

    /// Returns the last checkpoint at or before `position`, which must not precede the first.
    pub(crate) fn find_checkpoint(&self, position: u64) -> &Checkpoint<T> {
        &self.0[self.0.partition_point(|checkpoint| checkpoint.position <= position) - 1]
    }

    /// Removes the checkpoints after `position`. Returns true if any was pinned.
    pub(crate) fn truncate_after(&mut self, position: u64) -> bool {
        let len = self.0.partition_point(|checkpoint| checkpoint.position <= position);
        self.0.split_off(len).iter().any(|checkpoint| checkpoint.is_pinned)
    }

    /// Adds `checkpoint`, which replaces those at or after its position.
    pub(crate) fn add_checkpoint(&mut self, checkpoint: Checkpoint<T>) {
        let end = checkpoint.position;
        self.0.retain(|other| other.position < end);
        self.0.push(checkpoint);
        while self.0.len() > MAX_CHECKPOINTS
            || self.0.len() > 2
                && self.0.iter().map(|other| other.byte_count).sum::<usize>() > MAX_TOTAL_BYTES
        {
            let replayable = self.0.windows(3).zip(1..).filter(|(window, _)| !window[1].is_pinned);
            let gaps = replayable.map(|(window, index)| {
                (
                    (window[2].position - window[0].position) as f64
                        / (end - window[1].position) as f64,
                    index,
                )
            });
            // If every other is pinned, the oldest checkpoint is removed.
            self.0.remove(
                gaps.min_by(|left, right| left.0.total_cmp(&right.0)).map_or(0, |(_, index)| index),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_history(count: u64, byte_count: usize, is_pinned: bool) -> History<()> {
        let create_checkpoint =
            |position| Checkpoint { state: (), position, byte_count, is_pinned };
        let mut history = History::new(create_checkpoint(0));
        (1..=count).for_each(|position| history.add_checkpoint(create_checkpoint(position)));
        history
    }

    #[test]
    fn replay_length_is_proportional_to_distance() {
        let history = build_history(100_000, 1, false);
        assert_eq!((history.0.len(), history.get_first_position()), (MAX_CHECKPOINTS, 0));
        for distance in [1, 10, 100, 1000, 10_000, 99_999] {
            let position = 100_000 - distance;
            assert!(
                position - history.find_checkpoint(position).position <= distance / 2,
                "{distance}"
            );
        }
    }

    #[test]
    fn large_states_stay_within_size_limit() {
        assert_eq!(build_history(50, MAX_TOTAL_BYTES / 5, false).0.len(), 5);
        assert_eq!(build_history(50, MAX_TOTAL_BYTES * 2, false).0.len(), 2);
    }

    #[test]
    fn oldest_pinned_checkpoints_are_dropped() {
        assert_eq!(build_history(100, 1, true).get_first_position(), 101 - MAX_CHECKPOINTS as u64);
    }
}
