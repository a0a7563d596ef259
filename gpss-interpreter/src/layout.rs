//! The interpreter's storage layouts. A model runs faster in one that has fewer features.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use arrayvec::ArrayVec;
use gpss::__private::{Files, Heap, Recycled};
use gpss_compiler::Plan;
use gpss_runtime::{
    Array, EmptyStore, Features, Generator, Host, Item, KindSet, Layout, ModelMetadata, Store,
    StoreId,
};

use crate::frames::Frames;

/// A layout that the interpreter's code can run on.
pub(crate) trait InterpreterLayout:
    Layout<Frames = Frames, Metadata = Arc<Plan>> + 'static
{
}

impl<S: Layout<Frames = Frames, Metadata = Arc<Plan>> + 'static> InterpreterLayout for S {}

/// A set of runtime features, with the stores of a transaction's record.
pub trait Profile: 'static {
    /// The features that are enabled.
    const FEATURES: Features;
    /// The stores of each transaction's parameters.
    type Parameters<T: Item>: Store<T>;
    /// The stores of each transaction's queue memberships.
    type QueueMemberships<T: Item>: Store<T>;
    /// The store of each transaction's scheduling state.
    type SchedulingState<T: Item>: Store<T>;
    /// The store of each transaction's strings.
    type ParameterTexts<T: Item>: Store<T>;
    /// The store of each transaction's state in the classic scan.
    type ScanState<T: Item>: Store<T>;
    /// Each store of the model.
    type ModelStore<T: Item>: Store<T>;

    /// Returns true if an interpreter with this profile can run `plan`.
    fn supports(plan: &Plan) -> bool {
        fn can_hold_len<St: Store<u8>>(len: usize) -> bool {
            St::with_capacity(len).capacity() >= len
        }
        let capacities = plan.get_capacities();
        // A DoCommand may need any feature.
        Self::FEATURES.contains(if plan.model.has_experiment() {
            Features::ALL
        } else {
            plan.features
        }) && can_hold_len::<Self::Parameters<u8>>(capacities[StoreId::Parameters])
            && can_hold_len::<Self::QueueMemberships<u8>>(capacities[StoreId::QueueMemberships])
            && can_hold_len::<Self::SchedulingState<u8>>(capacities[StoreId::SchedulingState])
            && can_hold_len::<Self::ParameterTexts<u8>>(capacities[StoreId::ParameterTexts])
    }
}

/// The [`Profile`] of models in which a transaction waits only on the chain of one entity.
#[derive(Debug)]
pub enum Basic {}

impl Profile for Basic {
    const FEATURES: Features = Features {
        priorities: true,
        searches: true,
        indexed_chains: true,
        event_pool: true,
        indexed_kinds: KindSet::ALL,
        ownership_counts: true,
        sketches: true,
        qtables: true,
        ..Features::NONE
    };
    type Parameters<T: Item> = Bounded<T, 6>;
    type QueueMemberships<T: Item> = Bounded<T, 2>;
    type SchedulingState<T: Item> = EmptyStore<T>;
    type ParameterTexts<T: Item> = EmptyStore<T>;
    type ScanState<T: Item> = EmptyStore<T>;
    type ModelStore<T: Item> = Heap<T>;
}

/// The [`Profile`] that adds preemption and retry chains to [`Basic`].
#[derive(Debug)]
pub enum Standard {}

impl Profile for Standard {
    const FEATURES: Features = Features {
        watched_blocks: false,
        holdings: false,
        integration: false,
        classic: false,
        trace: false,
        ..Features::ALL
    };
    type Parameters<T: Item> = Bounded<T, 16>;
    type QueueMemberships<T: Item> = Bounded<T, 4>;
    type SchedulingState<T: Item> = Array<T, 1>;
    type ParameterTexts<T: Item> = EmptyStore<T>;
    type ScanState<T: Item> = EmptyStore<T>;
    type ModelStore<T: Item> = Heap<T>;
}

/// The [`Profile`] that supports every plan.
#[derive(Debug)]
pub enum Full {}

impl Profile for Full {
    const FEATURES: Features = Features::ALL;
    type Parameters<T: Item> = Heap<T>;
    type QueueMemberships<T: Item> = Heap<T>;
    type SchedulingState<T: Item> = Array<T, 1>;
    type ParameterTexts<T: Item> = Heap<T>;
    type ScanState<T: Item> = Array<T, 1>;
    type ModelStore<T: Item> = Heap<T>;
}

/// Like `P`, for a model that has many clones: no store of the model reserves spare capacity.
#[derive(Debug)]
pub(crate) struct Unreserved<P>(PhantomData<P>);

impl<P: Profile> Profile for Unreserved<P> {
    const FEATURES: Features = P::FEATURES;
    type Parameters<T: Item> = P::Parameters<T>;
    type QueueMemberships<T: Item> = P::QueueMemberships<T>;
    type SchedulingState<T: Item> = P::SchedulingState<T>;
    type ParameterTexts<T: Item> = P::ParameterTexts<T>;
    type ScanState<T: Item> = P::ScanState<T>;
    type ModelStore<T: Item> = Heap<T, false>;
}

/// Evaluates `$body` with `$profile` as the name of the fastest [`Profile`] that supports `$plan`.
#[macro_export]
macro_rules! with_profile {
    ($plan:expr, $profile:ident => $body:expr) => {
        if <$crate::Basic as $crate::Profile>::supports($plan) {
            type $profile = $crate::Basic;
            $body
        } else if <$crate::Standard as $crate::Profile>::supports($plan) {
            type $profile = $crate::Standard;
            $body
        } else {
            type $profile = $crate::Full;
            $body
        }
    };
}

/// A store of up to `N` items, inside the record that owns it.
#[derive(Clone, Debug)]
pub struct Bounded<T, const N: usize>(ArrayVec<T, N>);

impl<T: Item, const N: usize> Store<T> for Bounded<T, N> {
    #[inline(always)]
    fn with_capacity(_: usize) -> Self {
        Self(ArrayVec::new())
    }

    fn capacity(&self) -> usize {
        N
    }

    #[inline]
    fn try_grow_to(&mut self, len: usize) -> bool {
        while self.0.len() < len.min(N) {
            self.0.push(T::default());
        }
        len <= N
    }

    fn release_items(&mut self) {}
}

impl<T, const N: usize> Deref for Bounded<T, N> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T, const N: usize> DerefMut for Bounded<T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

/// Keeps every store of the model on the heap.
pub(crate) struct HeapLayout<G, H, P>(PhantomData<fn(G, H) -> P>);

impl<G, H, P> Clone for HeapLayout<G, H, P> {
    fn clone(&self) -> Self {
        Self(PhantomData)
    }
}

macro_rules! heap_stores {
    ($($store:ident)*) => { $(type $store<T: Item> = P::ModelStore<T>;)* };
}

impl<G: Generator, H: Host, P: Profile> Layout for HeapLayout<G, H, P> {
    const FEATURES: Features = P::FEATURES;
    type Generator = G;
    type Host = H;
    type Metadata = Arc<Plan>;
    type DataStreams = Files;
    type Frames = Frames;
    type EventSlots<T: Item> = EmptyStore<T>;
    type InstantTails<T: Item> = EmptyStore<T>;
    type Fullwords<T: Item> = EmptyStore<T>;
    type Halfwords<T: Item> = EmptyStore<T>;
    type Bytes<T: Item> = EmptyStore<T>;
    type Floats<T: Item> = EmptyStore<T>;
    type Priority<T: Item> = Array<T, 1>;
    type AuxiliaryLink<T: Item> = Array<T, 1>;
    type Family<T: Item> = Array<T, 1>;
    type StorageDemand<T: Item> = Array<T, 1>;
    type Parameters<T: Item> = P::Parameters<T>;
    type ParameterTexts<T: Item> = P::ParameterTexts<T>;
    type QueueMemberships<T: Item> = P::QueueMemberships<T>;
    type SchedulingState<T: Item> = P::SchedulingState<T>;
    type ScanState<T: Item> = P::ScanState<T>;
    type BatchMemory<T: Item + 'static> = Recycled<T>;

    heap_stores! {
        Transactions HeapEvents TiedEvents Blocks MatchCounts MatchChains GenerateLimits Names
        NameTexts EntityIndex Facilities Queues Storages Tables Classes UserChains Groups
        NumericGroups Switches Savevalues SavevalueTexts Matrices Elements ElementTexts Functions
        Points Variables Integrals Streams Sites MembershipLists Memberships NumberNodes PoolSlots
        PoolGroups SlotCache LadderEntries LadderBuckets Inputs InputElements Holdings Timers Sketches SketchCells HeldArrivals Integrators
    }
}
