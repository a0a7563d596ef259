//! The blocks that choose by the state of a station: TEST and GATE with an exit, and TRANSFER BOTH
//! and ALL.

use gpss_runtime::network::{ColumnId, Dependence, Limit, Scope, StationId};
use gpss_runtime::{Block, Kind, Sna};

use super::builder::Builder;
use super::graph::Entity;
use super::operands::Translation;
use super::stations::{Access, Arrivals};
use super::{Obstacle, Reason};

/// The blocks from a test to the station that it limits.
struct Approach {
    station: StationId,
    /// The blocks that an admitted transaction enters before the waiting block.
    path: Vec<Block>,
    waiting_block: Block,
}

impl Builder<'_> {
    /// Returns the station that `block` leads to with no delay and no choice, if no transaction
    /// reaches it in another way.
    fn find_approach(&self, mut block: Block) -> Option<Approach> {
        let mut path = Vec::new();
        loop {
            let vertex =
                Some(&self.graph[block]).filter(|vertex| vertex.predecessors.len() == 1)?;
            if let Some(station) = self.stations.find_by_waiting_block(block) {
                let is_only_entry =
                    self.stations.outlines[station.index()].get_waiting_blocks().len() == 1;
                return is_only_entry.then_some(Approach { station, path, waiting_block: block });
            }
            let (&[next], false) = (&*vertex.successors, vertex.is_delay) else { return None };
            path.push(std::mem::replace(&mut block, next));
        }
    }

    /// Returns the transactions of the station of `approach` that the content of `entity` counts.
    fn find_scope(&self, approach: &Approach, entity: Entity) -> Option<Scope> {
        let (graph, resources) =
            (self.graph, &self.stations.outlines[approach.station.index()].resources);
        if *resources == [entity] {
            return Some(Scope::InService);
        }
        let users = graph.users.get(&entity)?;
        matches!(*users.acquirers, [only] if approach.path.contains(&only)).then_some(())?;
        let list_stays = |entity: &Entity| {
            let holders = graph.users[entity].holders.iter().copied();
            holders.filter(|&block| self.stations.can_stay(graph, block)).collect::<Vec<_>>()
        };
        let (mut stays, mut present) =
            (list_stays(&entity), Vec::from_iter(resources.iter().flat_map(list_stays)));
        present.push(approach.waiting_block);
        stays.sort();
        present.sort();
        match stays {
            _ if stays == [approach.waiting_block] => Some(Scope::Waiting),
            _ => (stays == present).then_some(Scope::Present),
        }
    }

    /// Emits the station that one of `destinations` leads to, behind the `condition` that `block`
    /// tests on `column`. Returns the rows for which it is false, and those for which it is true.
    pub(super) fn emit_limit(
        &mut self,
        block: Block,
        column: ColumnId,
        condition: &Translation,
        destinations: [Option<Block>; 2],
    ) -> Result<[ColumnId; 2], Obstacle> {
        let (operand, obstacle) = (condition.operand, Reason::StateTest.at(block));
        let is_pure = operand.dependence == Dependence::None && operand.sites.len == 0;
        let entity = condition
            .tested
            .filter(|_| is_pure && destinations[0] != destinations[1])
            .ok_or(obstacle)?;
        let (side, approach, scope) = (0..2)
            .find_map(|side| {
                let approach = self.find_approach(destinations[side]?)?;
                self.find_scope(&approach, entity).map(|scope| (side, approach, scope))
            })
            .ok_or(obstacle)?;
        let outputs = [self.add_column(), self.add_column()];
        let (admitted, refused) = (outputs[side], outputs[1 - side]);
        let limit =
            Limit { condition: operand, admits_if_true: side == 1, scope, admitted, refused };
        let Approach { station, path, waiting_block } = approach;
        let previous_block = match self.stations.outlines[station.index()].access {
            Access::Chosen(choice) => choice,
            Access::Direct(_) | Access::Gated(_) => path.last().copied().unwrap_or(block),
        };
        self.limited.insert(entity);
        self.emit_station(
            station,
            &[Arrivals { previous_block, waiting_block, column }],
            Some((limit, &path)),
        )?;
        Ok(outputs)
    }

    /// Emits the TRANSFER BOTH or ALL at `block`, and returns the column of each destination.
    pub(super) fn emit_choice(
        &mut self,
        block: Block,
        mut column: ColumnId,
    ) -> Result<Vec<ColumnId>, Obstacle> {
        if let Some(station) = self.stations.find_by_waiting_block(block) {
            self.emit_station(
                station,
                &[Arrivals { previous_block: block, waiting_block: block, column }],
                None,
            )?;
            return Ok(self.served_outputs.remove(&block).unwrap_or_default());
        }
        // The last destination cannot refuse, so each of the others only rejects transactions.
        let (mut outputs, destinations) = (Vec::new(), &self.graph[block].successors);
        for &destination in &destinations[..destinations.len() - 1] {
            let (kind, slot) = self.graph[destination]
                .get_requested_resource()
                .ok_or(Reason::RefusingTest.at(destination))?;
            let is_full = if kind == Kind::Facility { Sna::F } else { Sna::Sf };
            let condition =
                self.translate(block, |translator| translator.add_entity_sna(is_full, slot))?;
            let [admitted, refused] =
                self.emit_limit(block, column, &condition, [Some(destination), None])?;
            outputs.push(admitted);
            column = refused;
        }
        outputs.push(column);
        Ok(outputs)
    }
}
