//! The index of existing entities, which maps their GPSS numbers to their slots and back.

use core::mem::replace;
use core::ops::Deref;

use crate::collections::{Chain, Links, Store, linked};
use crate::language::{Id, Kind, Name, Slot};

/// An entity whose slot is assigned at compile time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StaticEntity {
    /// The kind of the entity.
    pub kind: Kind,
    /// The entity's index in the store of its kind.
    pub slot: Slot,
    /// The entity's number, or 0 if the number is the run-time value of `name`.
    pub number: u32,
    /// The name by which the model refers to the entity.
    pub name: Option<Name>,
    /// True if the model's code relies on a command before the first START to define the entity.
    pub is_predefined: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct HashLinks {
    /// The first entry whose hash is this entry's index.
    bucket: Id,
    next_in_bucket: Id,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct EntityIndexEntry {
    links: Links,
    parent: Id,
    by_number: HashLinks,
    by_slot: HashLinks,
    pub(crate) number: u32,
    pub(crate) name: Option<Name>,
    pub(crate) slot: Slot,
    pub(crate) kind: Kind,
    pub(crate) is_created: bool,
}
linked!(EntityIndexEntry, searched: true, parent);

/// A hash index of entities. The static entities have the first entries, even before they are
/// created.
#[derive(Clone, Copy)]
pub(crate) struct EntityIndex<St> {
    pub(crate) entries: St,
    header: IndexHeader,
}

/// The non-generic part of the index, so that the code that updates it is compiled once for all
/// models.
#[derive(Clone, Copy, Default)]
struct IndexHeader {
    len: u32,
    static_count: u32,
    /// The bucket count is `1 << bucket_bits`.
    bucket_bits: u32,
    /// The created entries, sorted by kind and number.
    order: Chain,
    /// The number of allocated slots of each kind.
    slot_counts: [u16; Kind::ALL.len()],
}

impl IndexHeader {
    /// Consecutive numbers never collide, and strided ones seldom do.
    #[inline(always)]
    fn get_bucket_index(&self, kind: Kind, number: u32) -> usize {
        let window = (number >> self.bucket_bits).wrapping_add(kind as u32 * 0x0101_0101);
        let offset = window.wrapping_mul(0x9E37_79B1) >> 12;
        (number.wrapping_add(offset) & ((1 << self.bucket_bits) - 1)) as usize
    }

    fn add_entry(
        &mut self,
        entries: &mut [EntityIndexEntry],
        StaticEntity { kind, slot, number, name, .. }: StaticEntity,
    ) -> Id {
        self.len += 1;
        self.slot_counts[kind as usize] = self.slot_counts[kind as usize].max(slot.0 + 1);
        let entry = &mut entries[self.len as usize];
        (entry.kind, entry.slot, entry.number, entry.name) = (kind, slot, number, name);
        Id(self.len)
    }

    fn mark_created(
        &mut self,
        entries: &mut [EntityIndexEntry],
        id: Id,
        number: u32,
        bucket_count: usize,
    ) {
        if bucket_count > 1 << self.bucket_bits {
            self.bucket_bits = bucket_count.ilog2();
            entries
                .iter_mut()
                .for_each(|entry| (entry.by_number, entry.by_slot) = Default::default());
            for id in (1..=self.len).map(Id) {
                if entries[id.index()].is_created {
                    self.insert_in_buckets(entries, id);
                }
            }
        }
        let entry = &mut entries[id.index()];
        (entry.number, entry.is_created) = (number, true);
        let key = (entry.kind, number);
        let anchor =
            self.order.find_partition_point(entries, |entry| (entry.kind, entry.number) < key);
        self.order.insert(entries, id, anchor);
        self.insert_in_buckets(entries, id);
    }

    fn insert_in_buckets(&self, entries: &mut [EntityIndexEntry], id: Id) {
        let EntityIndexEntry { kind, number, slot, .. } = entries[id.index()];
        entries[id.index()].by_number.next_in_bucket =
            replace(&mut entries[self.get_bucket_index(kind, number)].by_number.bucket, id);
        entries[id.index()].by_slot.next_in_bucket =
            replace(&mut entries[self.get_bucket_index(kind, slot.0.into())].by_slot.bucket, id);
    }
}

impl<St: Deref<Target = [EntityIndexEntry]>> EntityIndex<St> {
    pub(crate) fn as_view(&self) -> EntityIndex<&[EntityIndexEntry]> {
        EntityIndex { entries: &self.entries, header: self.header }
    }

    #[inline(always)]
    pub(crate) fn find_by_number(&self, kind: Kind, number: u32) -> Option<&EntityIndexEntry> {
        let mut id = self.entries.get(self.header.get_bucket_index(kind, number))?.by_number.bucket;
        loop {
            let entry = self.entries.get(id.to_option()?.index())?;
            if entry.number == number && entry.kind == kind {
                return Some(entry);
            }
            id = entry.by_number.next_in_bucket;
        }
    }

    pub(crate) fn iter_static_ids(&self) -> impl Iterator<Item = Id> + use<St> {
        (1..=self.header.static_count).map(Id)
    }

    pub(crate) fn count_slots(&self, kind: Kind) -> u16 {
        self.header.slot_counts[kind as usize]
    }
}

impl<'a> EntityIndex<&'a [EntityIndexEntry]> {
    /// Returns the entry of `kind` in `slot`. An entity that is not created yet needs a linear
    /// search.
    pub(crate) fn find_by_slot(self, kind: Kind, slot: Slot) -> Option<&'a EntityIndexEntry> {
        let get_entry = |id: Id| self.entries.get(id.to_option()?.index());
        let first = get_entry(
            self.entries.get(self.header.get_bucket_index(kind, slot.0.into()))?.by_slot.bucket,
        );
        let hashed = core::iter::successors(first, |other| get_entry(other.by_slot.next_in_bucket));
        hashed.chain(&self.entries[1..]).find(|entry| entry.kind == kind && entry.slot == slot)
    }

    /// Iterates over the created entities of `kind`, in ascending number.
    pub(crate) fn iter_kind(
        self,
        kind: Kind,
    ) -> impl Iterator<Item = &'a EntityIndexEntry> + Clone {
        let (entries, order) = (self.entries, self.header.order);
        let first = order.iter(entries).find(|id| entries[id.index()].kind == kind);
        let successors = core::iter::successors(first, move |&id| order.get_next(entries, id));
        successors.map(move |id| &entries[id.index()]).take_while(move |entry| entry.kind == kind)
    }
}

impl<St: Store<EntityIndexEntry>> EntityIndex<St> {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self { entries: St::with_capacity(capacity), header: IndexHeader::default() }
    }

    /// Replaces all entries with uncreated ones for `static_entities`. Returns false if they exceed
    /// the capacity.
    pub(crate) fn reset_entries(&mut self, static_entities: &[StaticEntity]) -> bool {
        self.header =
            IndexHeader { static_count: static_entities.len() as u32, ..IndexHeader::default() };
        self.entries.reset_to_len(1)
            && static_entities.iter().all(|&entity| self.add_entry(entity).is_some())
    }

    /// Adds an uncreated entry for `entity`. Returns `None` if the index is full.
    pub(crate) fn add_entry(&mut self, entity: StaticEntity) -> Option<Id> {
        self.entries
            .try_grow_to(self.header.len as usize + 2)
            .then(|| self.header.add_entry(&mut self.entries, entity))
    }

    /// Marks the entry `id` as created, and indexes it under `number`.
    pub(crate) fn mark_created(&mut self, id: Id, number: u32) {
        let bucket_count = (self.header.len as usize * 2).next_power_of_two();
        let bucket_count = if self.entries.try_grow_to(bucket_count) { bucket_count } else { 0 };
        self.header.mark_created(&mut self.entries, id, number, bucket_count);
    }
}
