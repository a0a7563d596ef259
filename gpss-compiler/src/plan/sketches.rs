//! The sketches that `Quantile` and `ShareAtMost` need, and their memory.

use std::collections::HashSet;

use gpss_runtime::{
    Capacities, EntitySet, Kind, MAX_ARRAY_LEN, SketchPart, SketchRequest, StoreId,
};

use crate::limits::MAX_CELLS;
use crate::model::{Expr, ExprId, Identity, Model, RefId};
use crate::{Options, Role};

const ALL_ENTITIES: EntitySet = EntitySet::Numbers(1, u32::MAX);

/// Returns the entities that the reference `id` may denote.
fn find_entity_set(model: &Model, id: RefId) -> EntitySet {
    match (model.get_identity(id), model.find_member_array(model[id].number)) {
        (Some(Identity::Number(number)), _) => EntitySet::Numbers(number, number),
        (Some(Identity::Name(name)), _) => EntitySet::Name(name),
        (None, Some(array)) => {
            EntitySet::Numbers(array.get_member_number(1), array.get_member_number(MAX_ARRAY_LEN))
        }
        (None, None) => ALL_ENTITIES,
    }
}

fn select_part(model: &Model, limit: ExprId) -> SketchPart {
    match model[limit] {
        Expr::Number(limit) => SketchPart::Limit(limit),
        Expr::Input(input) if model.interface.values[input].role == Role::Constant => {
            SketchPart::InputLimit(input)
        }
        _ => SketchPart::Buckets,
    }
}

/// Returns the distinct requests of the model's expressions and of `options`.
pub(super) fn list_requests(model: &Model, options: &Options) -> Vec<SketchRequest> {
    let reads = model.exprs.iter().filter_map(|expr| {
        let (id, part) = match *expr {
            Expr::Quantile(id, _) => (id, SketchPart::Buckets),
            Expr::ShareAtMost(id, limit) => (id, select_part(model, limit)),
            _ => return None,
        };
        Some(SketchRequest { kind: model[id].kind, entities: find_entity_set(model, id), part })
    });
    let kinds = [Kind::Queue, Kind::Table].into_iter().filter(|_| options.quantiles);
    let for_host =
        kinds.map(|kind| SketchRequest { kind, entities: ALL_ENTITIES, part: SketchPart::Buckets });
    let mut seen = HashSet::new();
    reads.chain(for_host).filter(|request| seen.insert(format!("{request:?}"))).collect()
}

/// Sets the capacities of the sketches for `requests`. Those of the entities must be set already.
pub(super) fn reserve_memory(requests: &[SketchRequest], capacities: &mut Capacities) {
    let mut cell_count = 0usize;
    for kind in [Kind::Queue, Kind::Table] {
        let (slot_count, mut bucket_count) = (capacities[StoreId::from_kind(kind)], 0);
        for request in requests.iter().filter(|request| request.kind == kind) {
            let entity_count = match request.entities {
                EntitySet::Numbers(first, last) => ((last - first) as usize + 1).min(slot_count),
                EntitySet::Name(_) => 1,
            };
            match request.part {
                SketchPart::Buckets => bucket_count = slot_count.min(bucket_count + entity_count),
                part => {
                    cell_count = cell_count.saturating_add(entity_count * part.count_cells(kind))
                }
            }
        }
        cell_count =
            cell_count.saturating_add(bucket_count * SketchPart::Buckets.count_cells(kind));
    }
    if cell_count > 0 {
        capacities[StoreId::SketchCells] = cell_count.min(MAX_CELLS);
        capacities[StoreId::Sketches] =
            2 * capacities[StoreId::Queues].max(capacities[StoreId::Tables]);
    }
}
