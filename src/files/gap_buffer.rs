//! A sequence in which consecutive insertions take constant time at any index.

use std::collections::VecDeque;

/// A gap buffer. The gap is at the latest insertion.
#[derive(Clone, Debug, Default)]
pub(super) struct GapBuffer<T> {
    before_gap: Vec<T>,
    after_gap: VecDeque<T>,
}

impl<T> GapBuffer<T> {
    pub(super) fn len(&self) -> usize {
        self.before_gap.len() + self.after_gap.len()
    }

    pub(super) fn get(&self, index: usize) -> Option<&T> {
        match index.checked_sub(self.before_gap.len()) {
            None => self.before_gap.get(index),
            Some(offset) => self.after_gap.get(offset),
        }
    }

    pub(super) fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        match index.checked_sub(self.before_gap.len()) {
            None => self.before_gap.get_mut(index),
            Some(offset) => self.after_gap.get_mut(offset),
        }
    }

    /// Inserts `item` at `index`, which is at most the length, in time proportional to its distance
    /// from the previous insertion.
    pub(super) fn insert(&mut self, index: usize, item: T) {
        match index.checked_sub(self.before_gap.len()) {
            None => self
                .before_gap
                .drain(index..)
                .rev()
                .for_each(|item| self.after_gap.push_front(item)),
            Some(count) => self.before_gap.extend(self.after_gap.drain(..count)),
        }
        self.before_gap.push(item);
    }

    pub(super) fn push(&mut self, item: T) {
        self.after_gap.push_back(item);
    }
}

impl<T> FromIterator<T> for GapBuffer<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self { before_gap: Vec::new(), after_gap: items.into_iter().collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::GapBuffer;

    #[test]
    fn agrees_with_a_vector() {
        let (mut buffer, mut expected) = (GapBuffer::from_iter(0..5), Vec::from_iter(0..5));
        for item in 5..200 {
            let index = item * item / 7 % (expected.len() + 1);
            buffer.insert(index, item);
            expected.insert(index, item);
            buffer.push(1000 + item);
            expected.push(1000 + item);
            *buffer.get_mut(item).unwrap() += 1;
            expected[item] += 1;
            assert_eq!(
                Vec::from_iter((0..).map_while(|index| buffer.get(index).copied())),
                expected
            );
            assert_eq!(buffer.len(), expected.len());
        }
    }
}
