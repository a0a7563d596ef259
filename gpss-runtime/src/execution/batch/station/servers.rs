//! Priority queues of the ends of service, whose only operation is to replace the earliest.
//!
//! A *key* is a time with the server's index in its low bits. Keys are
//! floats because the minimum of two takes one instruction and no branch. Two keys whose times are
//! very close may be in the wrong order, which the caller detects in the departures.

use super::super::columns::{Indices, Numbers, fill_cells, get_max, get_min};

/// The service of one transaction.
#[derive(Clone, Copy)]
pub(super) struct Service {
    pub(super) due: f64,
    /// [`Job::order`](crate::state::Job::order), as the time that has this bit pattern.
    pub(super) start: f64,
    pub(super) row: u32,
}

/// The working memory of the servers of one station.
#[derive(Clone, Copy)]
pub(super) struct ServerMemory<'a> {
    /// The time at which the batch begins, which is when an idle server is due.
    origin: f64,
    dues: Numbers<'a>,
    starts: Numbers<'a>,
    rows: Indices<'a>,
    tree: Numbers<'a>,
}

impl<'a> ServerMemory<'a> {
    /// Describes `count` idle servers.
    #[inline(always)]
    pub(super) fn new(count: usize, origin: f64, numbers: Numbers<'a>, rows: Indices<'a>) -> Self {
        let (dues, numbers) = numbers.split_at(count);
        let (starts, tree) = numbers.split_at(count);
        fill_cells(dues, origin);
        Self { origin, dues, starts, rows: &rows[..count], tree }
    }

    /// Times are relative to the origin, so that their resolution does not fall as the clock grows.
    #[inline(always)]
    fn get_key(&self, due: f64, index: usize, index_count: usize) -> f64 {
        f64::from_bits((due - self.origin).to_bits() & !(index_count as u64 - 1) | index as u64)
    }

    /// Returns the initial key of the server `index`, which need not exist.
    #[inline(always)]
    fn get_idle_key(&self, index: usize) -> f64 {
        if index < self.dues.len() { f64::from_bits(index as u64) } else { f64::INFINITY }
    }

    /// Assigns `service` to the server `index`, and returns the end and row of its previous one.
    #[inline(always)]
    fn replace(&self, index: usize, service: Service) -> (f64, u32) {
        self.starts[index].set(service.start);
        (self.dues[index].replace(service.due), self.rows[index].replace(service.row))
    }

    pub(super) fn iter_services(self) -> impl Iterator<Item = Service> + 'a {
        (0..self.dues.len()).map(move |index| Service {
            due: self.dues[index].get(),
            start: self.starts[index].get(),
            row: self.rows[index].get(),
        })
    }
}

pub(super) trait Servers<'a> {
    /// Creates the idle servers of `memory`.
    fn new(memory: ServerMemory<'a>) -> Self;

    /// Returns the earliest end of a service.
    fn get_earliest(&self) -> f64;

    /// Replaces the earliest service with `service`, and returns the end and row of the former.
    fn replace_earliest(&mut self, service: Service) -> (f64, u32);

    /// Returns the memory, with the present service of each server.
    fn into_memory(self) -> ServerMemory<'a>;
}

/// Replaces the first of `sorted` with `value`, and restores the order.
#[inline(always)]
fn replace_first<const N: usize>(sorted: &mut [f64; N], value: f64) {
    let old = *sorted;
    sorted[0] = get_min(value, old[1]);
    for index in 1..N - 1 {
        sorted[index] = get_min(get_max(old[index], value), old[index + 1]);
    }
    sorted[N - 1] = get_max(old[N - 1], value);
}

/// From 2 to `N` servers, as sorted arrays in registers.
pub(super) struct Sorted<'a, const N: usize> {
    /// The next start needs only these, so it does not wait for the decoding of a key.
    dues: [f64; N],
    keys: [f64; N],
    memory: ServerMemory<'a>,
}

impl<'a, const N: usize> Servers<'a> for Sorted<'a, N> {
    #[inline(always)]
    fn new(memory: ServerMemory<'a>) -> Self {
        let keys = core::array::from_fn(|index| memory.get_idle_key(index));
        let dues = core::array::from_fn(|index| {
            memory.dues.get(index).map_or(f64::INFINITY, |due| due.get())
        });
        Self { dues, keys, memory }
    }

    #[inline(always)]
    fn get_earliest(&self) -> f64 {
        self.dues[0]
    }

    #[inline(always)]
    fn replace_earliest(&mut self, service: Service) -> (f64, u32) {
        let index = self.keys[0].to_bits() as usize % N.next_power_of_two();
        replace_first(&mut self.dues, service.due);
        replace_first(
            &mut self.keys,
            self.memory.get_key(service.due, index, N.next_power_of_two()),
        );
        self.memory.replace(index, service)
    }

    #[inline(always)]
    fn into_memory(self) -> ServerMemory<'a> {
        self.memory
    }
}

/// From 2 to `2^DEPTH` servers, as a binary tournament tree of keys.
pub(super) struct Tournament<'a, const DEPTH: usize> {
    earliest: f64,
    /// The server whose service ends at `earliest`.
    index: usize,
    memory: ServerMemory<'a>,
}

impl<'a, const DEPTH: usize> Servers<'a> for Tournament<'a, DEPTH> {
    #[inline(always)]
    fn new(mut memory: ServerMemory<'a>) -> Self {
        let (leaf_count, tree) = (1 << DEPTH, &memory.tree[..2 << DEPTH]);
        for index in 0..leaf_count {
            tree[leaf_count + index].set(memory.get_idle_key(index));
        }
        for node in (1..leaf_count).rev() {
            tree[node].set(tree[2 * node].get());
        }
        memory.tree = tree;
        Self { earliest: memory.origin, index: 0, memory }
    }

    #[inline(always)]
    fn get_earliest(&self) -> f64 {
        self.earliest
    }

    #[inline(always)]
    fn replace_earliest(&mut self, service: Service) -> (f64, u32) {
        let (leaf_count, tree) = (1 << DEPTH, &self.memory.tree[..2 << DEPTH]);
        let index = self.index % leaf_count;
        let previous = self.memory.replace(index, service);
        let (key, leaf) = (self.memory.get_key(service.due, index, leaf_count), leaf_count + index);
        // The minimum of the other subtrees does not depend on `key`, which shortens the chain of
        // dependent instructions.
        let mut others = tree[leaf ^ 1].get();
        tree[leaf].set(key);
        for height in 1..DEPTH {
            tree[leaf >> height].set(get_min(others, key));
            others = get_min(others, tree[leaf >> height ^ 1].get());
        }
        self.index = get_min(others, key).to_bits() as usize % leaf_count;
        self.earliest = self.memory.dues[self.index].get();
        previous
    }

    #[inline(always)]
    fn into_memory(self) -> ServerMemory<'a> {
        self.memory
    }
}
