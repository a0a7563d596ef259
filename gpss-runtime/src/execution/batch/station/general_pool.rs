//! The servers of a station that no faster pool handles: any resources, entries and stages.
//!
//! When a service starts, its whole route is followed at once. That draws in the event loop's
//! order, because a route continues after an ADVANCE only where there is a single server.

use arrayvec::ArrayVec;

use super::super::columns::{Column, Numbers, get_min};
use super::super::sampler::{BufferedSampler, Sampler};
use super::super::window::Window;
use super::super::{BatchResult, require};
use super::discipline::serve_line;
use super::units::Units;
use super::{Line, Pool};
use crate::interface::{
    Entry, MAX_STATION_RESOURCES, MAX_STATION_STAGES, Route, Stage, StageId, Station,
};
use crate::state::Job;

struct GeneralPool<'a> {
    station: &'a Station,
    entries: &'a [Entry],
    routes: &'a [Route],
    stages: &'a [Stage],
    /// The sampler of each stage.
    samplers: ArrayVec<BufferedSampler<'a>, MAX_STATION_STAGES>,
    resources: ArrayVec<Units<'a>, MAX_STATION_RESOURCES>,
    /// The minimum over `resources`.
    free_time: f64,
}

impl<'a> GeneralPool<'a> {
    /// Creates the idle pool of `line`, whose heaps use `keys`.
    fn new(window: &Window<'a>, line: &Line<'a>, keys: Numbers<'a>) -> Self {
        let (network, station, columns) = (window.network, line.station, window.scratch.columns);
        let (routes, stages) =
            (&network.routes[station.routes.to_range()], window.get_stages(station));
        routes.iter().for_each(|route| columns.set_range(route.starts, 0..0));
        let samplers = stages.iter().zip(window.scratch.buffers).map(|(stage, buffer)| {
            let (operand, outputs) = match stage {
                Stage::Delay { delay, output, .. } => (delay, core::slice::from_ref(output)),
                Stage::Branch { condition, outputs, .. } => (condition, &outputs[..]),
            };
            outputs.iter().for_each(|&output| columns.set_range(output, 0..0));
            BufferedSampler::new(operand, buffer, line.arrivals.len(), &[])
        });
        let heaps = keys.chunks(window.scratch.attributes.row_count);
        let resources =
            (window.get_resources(station).iter().zip(heaps)).map(|(&resource, keys)| {
                Units::new(window.get_capacity(resource).min(line.server_count), keys)
            });
        Self {
            station,
            entries: &network.entries[station.entries.to_range()],
            routes,
            stages,
            samplers: samplers.collect(),
            resources: resources.collect(),
            free_time: 0.0,
        }
    }

    /// Continues the services that are in progress when the batch begins.
    fn resume_services(&mut self, window: &mut Window<'a>) -> BatchResult {
        for stage in self.stages {
            let Stage::Delay { position, resource, output, next, .. } = *stage else { continue };
            for job in window.scratch.iter_residents(position) {
                let end = if job.due <= window.budget.horizon {
                    window.scratch.columns.push(output, (job.due, job.row));
                    self.follow_route(window, next, job.due, job.row)?
                } else {
                    window.suspend(job);
                    f64::INFINITY
                };
                self.resources[resource as usize].occupy_unit(end);
            }
        }
        self.update_free_time();
        Ok(())
    }

    #[inline(always)]
    fn update_free_time(&mut self) {
        self.free_time =
            self.resources.iter().map(|units| units.free_time).fold(f64::INFINITY, get_min);
    }

    /// Moves `row` from the stage `next` at `time` to its release. Returns the time of that, or
    /// infinity if it is after the horizon.
    #[inline(always)]
    fn follow_route(
        &mut self,
        window: &mut Window<'a>,
        mut next: Option<StageId>,
        mut time: f64,
        row: u32,
    ) -> BatchResult<f64> {
        while let Some(stage) = next {
            let value = self.samplers[stage.index()].sample(&mut window.evaluator, time, row)?;
            let output;
            (output, next) = match self.stages[stage.index()] {
                Stage::Delay { position, output, next, .. } => {
                    let due = time + value;
                    require(due > time)?;
                    if due > window.budget.horizon {
                        window.suspend(Job {
                            due,
                            order: time.to_bits(),
                            row,
                            position: Some(position),
                        });
                        return Ok(f64::INFINITY);
                    }
                    time = due;
                    (output, next)
                }
                Stage::Branch { ref outputs, ref next, .. } => {
                    (outputs[usize::from(value != 0.0)], next[usize::from(value != 0.0)])
                }
            };
            window.scratch.columns.push(output, (time, row));
        }
        Ok(time)
    }
}

impl<'a> Pool<'a> for GeneralPool<'a> {
    #[inline(always)]
    fn get_free_time(&self) -> f64 {
        self.free_time
    }

    #[inline(always)]
    fn begin_service(
        &mut self,
        window: &mut Window<'a>,
        _: usize,
        (arrival, row): (f64, u32),
        start: f64,
    ) -> BatchResult {
        let (mut resource, mut is_found, mut release_count) = (0, false, 0);
        for units in &self.resources {
            is_found |= units.free_time <= start;
            resource += usize::from(!is_found);
            release_count += i64::from(units.free_time == start);
        }
        // Only the release for which the transaction has waited may be at the time of its start.
        let wait_count = i64::from(start > arrival);
        require(release_count == wait_count)?;
        window.outcome.move_count += wait_count;
        let entry = &self.entries[window.get_entry_index(self.station, row)];
        let route = &self.routes[entry.first_route as usize + resource];
        if self.routes.len() > 1 {
            window.scratch.columns.push(route.starts, (start, row));
        }
        let end = self.follow_route(window, Some(route.first_stage), start, row)?;
        self.resources[resource].occupy_unit(end);
        self.update_free_time();
        Ok(())
    }

    fn finish(self, window: &mut Window<'a>, _: Column<'a>) -> BatchResult {
        for (stage, sampler) in self.stages.iter().zip(self.samplers) {
            sampler.finish(&mut window.evaluator)?;
            if let Stage::Delay { output, .. } = *stage {
                window.sort_column(output)?;
                window.outcome.move_count += window.scratch.columns.get(output).len() as i64;
            }
        }
        Ok(())
    }
}

impl<'a> Window<'a> {
    pub(super) fn serve_from_general_pool(&mut self, line: &Line<'a>) -> BatchResult {
        serve_line(self, line, |window, _| {
            let mut pool = GeneralPool::new(window, line, window.scratch.keys);
            pool.resume_services(window).map(|()| pool)
        })
    }
}
