//! The columns and attributes of a batch.
//!
//! They are slices of [`Cell`]s, so a kernel can read and write any of them at once.

use core::cell::Cell;
use core::ops::Range;

use crate::interface::{AttributeId, ColumnId};
use crate::state::{CHUNK_LEN, Dimensions};

pub(super) type Numbers<'a> = &'a [Cell<f64>];
pub(super) type Indices<'a> = &'a [Cell<u32>];

/// Returns true if each of `earlier` is less than the time at the same index of `later`. Times are
/// never negative, and the subtraction of their bit patterns can be vectorised.
#[inline(always)]
pub(super) fn are_all_earlier(earlier: Numbers<'_>, later: Numbers<'_>) -> bool {
    let differences = earlier
        .iter()
        .zip(later)
        .map(|(earlier, later)| earlier.get().to_bits().wrapping_sub(later.get().to_bits()));
    differences.fold(u64::MAX, |signs, difference| signs & difference) >> 63 == 1
}

#[inline(always)]
pub(super) fn is_strictly_increasing(times: Numbers<'_>) -> bool {
    times.is_empty() || are_all_earlier(times, &times[1..])
}

/// Returns the number of times that are in both `left` and `right`, which are sorted.
pub(super) fn count_common_times(mut left: Numbers<'_>, mut right: Numbers<'_>) -> usize {
    /// Each step of a merge waits for the previous one, so this many parts are merged in turn.
    const PART_COUNT: usize = 4;
    let part_len = left.len().div_ceil(PART_COUNT);
    let parts: [[Numbers<'_>; 2]; PART_COUNT] = core::array::from_fn(|_| {
        let left_part = left.split_off(..part_len.min(left.len())).unwrap_or_default();
        let end = left.first().map_or(f64::INFINITY, Cell::get);
        let right_len = right.partition_point(|time| time.get() < end);
        [left_part, right.split_off(..right_len).unwrap_or_default()]
    });
    let (mut indices, mut count, mut has_advanced) = ([[0; 2]; PART_COUNT], 0, true);
    while core::mem::take(&mut has_advanced) {
        for ([left, right], [left_index, right_index]) in parts.iter().zip(&mut indices) {
            if let (Some(left), Some(right)) = (left.get(*left_index), right.get(*right_index)) {
                let (left, right) = (left.get().to_bits(), right.get().to_bits());
                *left_index += usize::from(left <= right);
                *right_index += usize::from(right <= left);
                (count, has_advanced) = (count + usize::from(left == right), true);
            }
        }
    }
    count
}

#[inline(always)]
pub(super) fn copy_cells<T: Copy>(source: &[Cell<T>], destination: &[Cell<T>]) {
    source.iter().zip(destination).for_each(|(source, destination)| destination.set(source.get()));
}

#[inline(always)]
pub(super) fn fill_cells<T: Copy>(cells: &[Cell<T>], value: T) {
    cells.iter().for_each(|cell| cell.set(value));
}

/// The minimum of two numbers that are not NaN, in one instruction.
#[inline(always)]
pub(super) fn get_min(first: f64, second: f64) -> f64 {
    if first < second { first } else { second }
}

#[inline(always)]
pub(super) fn get_max(first: f64, second: f64) -> f64 {
    if first > second { first } else { second }
}

/// A list of rows, each with a time. The two slices have the same length.
#[derive(Clone, Copy, Default)]
pub(super) struct Column<'a> {
    pub(super) times: Numbers<'a>,
    pub(super) rows: Indices<'a>,
}

impl<'a> Column<'a> {
    #[inline(always)]
    pub(super) fn len(self) -> usize {
        self.times.len()
    }

    #[inline(always)]
    pub(super) fn get(self, index: usize) -> (f64, u32) {
        (self.times[index].get(), self.rows[index].get())
    }

    #[inline(always)]
    pub(super) fn set(self, index: usize, (time, row): (f64, u32)) {
        self.times[index].set(time);
        self.rows[index].set(row);
    }

    /// Returns the items in `range`. The optimiser then knows the length of both slices.
    #[inline(always)]
    pub(super) fn slice(self, range: Range<usize>) -> Self {
        Self { times: &self.times[range.clone()], rows: &self.rows[range] }
    }

    #[inline(always)]
    pub(super) fn iter(self) -> impl Iterator<Item = (f64, u32)> + 'a {
        self.times.iter().zip(self.rows).map(|(time, row)| (time.get(), row.get()))
    }

    /// Iterates over slices of up to [`CHUNK_LEN`] items.
    #[inline(always)]
    pub(super) fn iter_chunks(self) -> impl Iterator<Item = Self> {
        let chunks = self.times.chunks(CHUNK_LEN).zip(self.rows.chunks(CHUNK_LEN));
        chunks.map(|(times, rows)| Self { times, rows })
    }

    #[inline(always)]
    pub(super) fn copy_to(self, destination: Self) {
        copy_cells(self.times, destination.times);
        copy_cells(self.rows, destination.rows);
    }
}

/// The storage of every column.
#[derive(Clone, Copy)]
pub(super) struct Columns<'a> {
    items: Column<'a>,
    /// The start and end of each column in `items`.
    bounds: &'a [[Cell<u32>; 2]],
    stride: usize,
    margin: usize,
}

impl<'a> Columns<'a> {
    pub(super) fn new(items: Column<'a>, bounds: Indices<'a>, dimensions: Dimensions) -> Self {
        let (stride, margin) = (dimensions.get_stride(), dimensions.margin);
        Self { items, bounds: bounds.as_chunks().0, stride, margin }
    }

    #[inline(always)]
    fn get_base(&self, id: ColumnId) -> usize {
        id.index() * self.stride + self.margin
    }

    #[inline]
    pub(super) fn get(&self, id: ColumnId) -> Column<'a> {
        self.get_extended(id, 0)
    }

    /// Returns the column `id`, preceded by `extra_count` items of its margin.
    #[inline]
    pub(super) fn get_extended(&self, id: ColumnId, extra_count: usize) -> Column<'a> {
        let [start, end] = &self.bounds[id.index()];
        self.items.slice(start.get() as usize - extra_count..end.get() as usize)
    }

    /// Returns all the storage of the column `id` after its margin, for writing.
    #[inline]
    pub(super) fn open(&self, id: ColumnId) -> Column<'a> {
        self.items.slice(self.get_base(id)..(id.index() + 1) * self.stride)
    }

    /// Makes the column `id` consist of `range` of what [`Self::open`] returns.
    #[inline]
    pub(super) fn set_range(&self, id: ColumnId, range: Range<usize>) {
        let [start, end] = &self.bounds[id.index()];
        start.set((self.get_base(id) + range.start) as u32);
        end.set((self.get_base(id) + range.end) as u32);
    }

    #[inline(always)]
    pub(super) fn push(&self, id: ColumnId, item: (f64, u32)) {
        let [_, end] = &self.bounds[id.index()];
        self.items.set(end.replace(end.get() + 1) as usize, item);
    }
}

/// The attributes of every row.
#[derive(Clone, Copy)]
pub(super) struct Attributes<'a> {
    pub(super) values: Numbers<'a>,
    pub(super) row_count: usize,
}

impl<'a> Attributes<'a> {
    /// Returns the values of `attribute`, indexed by row.
    #[inline]
    pub(super) fn get(&self, attribute: AttributeId) -> Numbers<'a> {
        &self.values[attribute.index() * self.row_count..][..self.row_count]
    }
}
