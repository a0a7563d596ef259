//! The network of a model, as a constant expression.

use gpss_runtime::network::{
    AttributeId, Bounds, ColumnId, Dependence, Entry, Inlet, Limit, Link, LoopNode, Network, Node,
    NodeId, Operand, Position, PositionId, Probe, Quantity, Resource, Route, Scope, SiteIndex,
    Source, Stage, StageId, Station, StationId, Step, Summary, Tables, TieOrder, Variate, Waits,
};
use proc_macro2::TokenStream;
use quote::quote;

use super::constant::{Emit, emit_fields};

pub(super) fn emit_network(network: Option<Network<'_>>) -> TokenStream {
    network.map_or(quote!(None), |network| {
        let network = network.emit();
        quote!({ use ::gpss::__private::network::*; Some(#network) })
    })
}

emit_fields! {
    ColumnId: ColumnId(index);
    AttributeId: AttributeId(index);
    NodeId: NodeId(index);
    PositionId: PositionId(index);
    StageId: StageId(index);
    StationId: StationId(index);
    SiteIndex: SiteIndex(index);
    Network<'_>: Network {
        summary, sources, steps, interleaved_steps, probes, nodes, sites, positions, memberships,
        stations, entries, resources, routes, stages, loop_nodes, inlets
    };
    LoopNode: LoopNode::Serve { station, next } | LoopNode::Delay { delay, position, next }
        | LoopNode::Split { condition, next } | LoopNode::Record { column, next };
    Link: Link { node, is_merge };
    Inlet: Inlet { column, node };
    Summary: Summary {
        column_count, attribute_count, parameter_count, register_count, event_position_count,
        stores_priorities, has_exact_steps, has_discrete_delays, is_interpreted
    };
    Bounds: Bounds { decrement, move_count };
    Position: Position { current_block, next_block, station, event_slot, facility, memberships, bounds };
    Source: Source { position, interval, priority, limit_slot, output };
    Operand: Operand { root, sites, dependence };
    Dependence: Dependence::None | Dependence::Attributes | Dependence::Time;
    Node: Node::Number(number) | Node::Input(index) | Node::Name(name) | Node::Savevalue(slot)
        | Node::Switch(slot) | Node::Capacity(slot) | Node::PeriodStart | Node::Time
        | Node::EntryCount(block)
        | Node::Elapsed(attribute) | Node::Attribute(attribute) | Node::AttributeOrZero(attribute)
        | Node::Element(slot, row, column) | Node::InputElement(input, index) | Node::Unary(operator, inner)
        | Node::Binary(operator, left, right) | Node::Lookup(kind, points, argument)
        | Node::Draw(variate, site, arguments);
    Variate: Variate::RandomNumber | Variate::Spread | Variate::Distribution(distribution)
        | Variate::Transfer(is_thousandths) | Variate::Function(kind, points);
    Step: Step::Enter { column, first, last } | Step::Create { column, ordinal }
        | Step::Mark { column, attribute } | Step::Assign { column, attribute, value }
        | Step::Evaluate { column, value, output } | Step::Interleave { steps }
        | Step::Split { input, condition, outputs } | Step::Merge { inputs, output }
        | Step::Delay { input, delay, position, output } | Step::Serve { station }
        | Step::Predict { nodes, inlets } | Step::Verify { actual, predicted }
        | Step::Own { facility, starts, ends } | Step::Occupy { storage, starts, ends, is_served }
        | Step::Queue { queue, starts, ends, waits, within }
        | Step::Observe { column, probes, value, output, is_last_only }
        | Step::Tabulate { tables, column, values, weight }
        | Step::Count { savevalue, column, amount, max_change }
        | Step::Store { savevalue, values, operator }
        | Step::StoreElement { matrix, indices, values, operator, writer_count }
        | Step::Terminate { column, decrement };
    Probe: Probe { quantity, changes, values, arrivals, own_orders, other_orders, attribute };
    Quantity: Quantity::NewEntries | Quantity::Content(kind, slot) | Quantity::Statistic(sna, slot)
        | Quantity::Moment { sna, table, weight, queue } | Quantity::Captured;
    TieOrder: TieOrder::Before | TieOrder::After | TieOrder::Unknown;
    Waits: Waits::InOrder { entry_time, output } | Waits::Listed(column);
    Tables: Tables::Table(slot) | Tables::Queue(slot);
    Resource: Resource::Facility(slot) | Resource::Storage(slot);
    Station: Station {
        arrivals, limit, starts, entries, entry_attribute, resources, routes, stages, has_priorities,
        has_overtaking, uses_retry_chains, needs_single_servers
    };
    Limit: Limit { condition, admits_if_true, scope, admitted, refused };
    Scope: Scope::Waiting | Scope::InService | Scope::Present;
    Entry: Entry { position, first_route };
    Route: Route { starts, first_stage };
    Stage: Stage::Delay { delay, position, resource, output, next }
        | Stage::Branch { condition, outputs, next };
}
