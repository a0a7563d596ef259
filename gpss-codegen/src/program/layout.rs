//! The features of a model, and the types of its stores.

use gpss_compiler::{Plan, Role};
use gpss_runtime::{Capacities, Features, KindSet, ModelMetadata, StoreId, TransactionNeeds};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::constant::{Emit, emit_fields};
use crate::Item;

emit_fields! {
    KindSet: KindSet(bits);
    Features: Features {
        watched_kinds, indexed_kinds, priorities, searches, interrupts, attempts, watched_blocks,
        watched_clock, transaction_index, current_counts, event_pool, ownership_counts,
        simultaneous_events, retry_groups, indexed_chains, holdings, timeouts, sketches, qtables, integration,
        classic, trace
    };
    Capacities: Capacities(counts);
    TransactionNeeds: TransactionNeeds {
        is_inline, is_interpreted, has_event_pool, has_only_heap, cancels_events, has_match_chains,
        has_interrupt_chains, retry_chain_count, has_retry_groups, has_chain_indexes,
        has_transaction_index, tracks_holdings, has_timeouts
    };
}

/// Returns the maximum length of a store that is an array. A longer one is allocated on the heap,
/// so that the model's struct stays cheap to move.
fn get_max_array_length(store_id: StoreId) -> usize {
    match store_id {
        StoreId::NameTexts
        | StoreId::SavevalueTexts
        | StoreId::ElementTexts
        | StoreId::Transactions
        | StoreId::Streams
        | StoreId::PoolGroups => 16,
        StoreId::Blocks
        | StoreId::Points
        | StoreId::Classes
        | StoreId::Elements
        | StoreId::SlotCache => 256,
        _ => 128,
    }
}

pub(super) fn emit_layout(plan: &Plan, item: &Item) -> TokenStream {
    let has_arrays = plan.model.interface.values.iter().any(|value| value.role == Role::Array);
    let smallest = plan.get_capacities().with_transactions(1, plan.transaction_needs);
    let (mut capacities, needs) = (plan.get_capacities().emit(), plan.transaction_needs.emit());
    capacities.extend(
        item.capacity
            .as_ref()
            .map(|_| quote!(.with_transactions(GeneratedProgram::CAPACITY, #needs))),
    );
    capacities.extend(
        has_arrays.then(|| quote!(.with(StoreId::InputElements, GeneratedProgram::ELEMENT_COUNT))),
    );
    let stores = StoreId::ALL.iter().map(|&store_id| {
        let name = Ident::new(store_id.get_identifier(), Span::call_site());
        let len = plan.get_capacities()[store_id];
        let is_computed_by_rustc = item.capacity.is_some() && smallest[store_id] != len
            || store_id == StoreId::InputElements && has_arrays;
        let store = if is_computed_by_rustc && plan.inline {
            quote!(Array<T, { CAPACITIES.get(StoreId::#name) }>)
        } else if is_computed_by_rustc {
            quote!(heap!(Heap<T>))
        } else if len == 0 {
            quote!(EmptyStore<T>)
        } else if store_id == StoreId::BatchMemory {
            quote!(heap!(Recycled<T>))
        } else if plan.inline
            || store_id.is_in_transaction()
            || len <= get_max_array_length(store_id)
        {
            quote!(Array<T, #len>)
        } else {
            quote!(heap!(Heap<T>))
        };
        let lifetime = (store_id == StoreId::BatchMemory).then(|| quote!(+ 'static));
        quote!(type #name<T: Item #lifetime> = #store;)
    });
    let (features, data_streams) = (
        plan.features.emit(),
        if plan.has_data_streams { quote!(files!()) } else { quote!(NoDataStreams) },
    );
    quote! {
        const CAPACITIES: Capacities = #capacities;

        impl<G: Generator, H: Host> Layout for GeneratedProgram<G, H> {
            const FEATURES: Features = #features;
            type Generator = G;
            type Host = H;
            type Metadata = &'static StaticMetadata;
            type DataStreams = #data_streams;
            type Frames = ();
            #(#stores)*
        }
    }
}
