//! A few routes with one ADVANCE each. Either each has a single server, of which an arrival takes
//! the first that is free, or all share one server, and an arrival's entry selects its route.
//!
//! The choice is unpredictable, so each start is written for every route, and only the chosen one
//! advances.

use super::super::columns::{Column, Numbers, get_max, get_min};
use super::super::sampler::{BufferedSampler, Sampler};
use super::super::window::Window;
use super::super::{BatchResult, require};
use super::discipline::serve_line;
use super::uniform_pool::Advance;
use super::{Line, Pool};
use crate::interface::{Dependence, Operand, Stage};

/// The progress of one route.
struct Server<'a> {
    /// The end of the latest service.
    due: f64,
    /// The number of services that have started.
    count: usize,
    delays: BufferedSampler<'a>,
    starts: Column<'a>,
    /// The end of the service before each start.
    release_times: Numbers<'a>,
}

struct ChoicePool<'a, const N: usize, const IS_SHARED: bool> {
    servers: [Server<'a>; N],
    advances: [Advance; N],
    /// The index of each row's entry, if `IS_SHARED`.
    entries: Numbers<'a>,
}

impl<'a, const N: usize, const IS_SHARED: bool> Pool<'a> for ChoicePool<'a, N, IS_SHARED> {
    #[inline(always)]
    fn get_free_time(&self) -> f64 {
        let combine = if IS_SHARED { get_max } else { get_min };
        self.servers[1..].iter().fold(self.servers[0].due, |time, server| combine(time, server.due))
    }

    #[inline(always)]
    fn begin_service(
        &mut self,
        window: &mut Window<'a>,
        _: usize,
        (arrival, row): (f64, u32),
        start: f64,
    ) -> BatchResult {
        let (mut is_taken, mut release_count) = (false, 0);
        let entry = if IS_SHARED { self.entries[row as usize].get().to_bits() } else { 0 };
        for (index, server) in self.servers.iter_mut().enumerate() {
            let due = start + server.delays.peek(&mut window.evaluator)?;
            require(due > start)?;
            server.starts.set(server.count, (start, row));
            server.release_times[server.count].set(server.due);
            let is_free = server.due.to_bits() <= start.to_bits();
            let is_chosen =
                if IS_SHARED { entry == (index as f64).to_bits() } else { is_free & !is_taken };
            is_taken |= is_free;
            release_count += usize::from(server.due.to_bits() == start.to_bits());
            // A selection between floats would be compiled to a branch.
            let mask = u64::from(is_chosen).wrapping_neg();
            server.due = get_max(server.due, f64::from_bits(due.to_bits() & mask));
            server.count += usize::from(is_chosen);
            server.delays.skip(usize::from(is_chosen));
        }
        // Only the release for which the transaction has waited may be at the time of its start.
        require(release_count == usize::from(start > arrival))
    }

    #[inline(always)]
    fn finish(self, window: &mut Window<'a>, _: Column<'a>) -> BatchResult {
        for (server, advance) in self.servers.into_iter().zip(self.advances) {
            server.delays.finish(&mut window.evaluator)?;
            window.scratch.columns.set_range(advance.starts, 0..server.count);
            window.finish_single_server(
                advance,
                server.starts.slice(0..server.count),
                server.due,
            )?;
        }
        Ok(())
    }
}

fn run_kernel<'a, const N: usize, const IS_SHARED: bool>(
    window: &mut Window<'a>,
    line: &Line<'a>,
    routes: &[(&'a Operand, Advance)],
) -> BatchResult {
    serve_line(
        window,
        line,
        #[inline(always)]
        |window, len| {
            let scratch = window.scratch;
            let servers = core::array::from_fn(|index| {
                let (delay, advance) = routes[index];
                let resident = scratch.iter_residents(advance.position).next();
                Server {
                    due: resident.map_or(window.view.clock.now, |job| job.due),
                    count: 0,
                    delays: BufferedSampler::new(delay, &scratch.buffers[index], len / N, &[]),
                    starts: scratch.columns.open(advance.starts).slice(0..len),
                    release_times: &scratch.columns.open(advance.output).times[..len],
                }
            });
            let advances = core::array::from_fn(|index| routes[index].1);
            let entries = line.station.entry_attribute.map(|id| scratch.attributes.get(id));
            let entries = entries.unwrap_or_default();
            Ok(ChoicePool::<N, IS_SHARED> { servers, advances, entries })
        },
    )
}

impl<'a> Window<'a> {
    /// Serves `line`, or returns `None` unless its station has two to four such routes, whose
    /// delays do not depend on the transaction.
    pub(super) fn try_serve_from_choice_pool(&mut self, line: &Line<'a>) -> Option<BatchResult> {
        let (station, mut routes) = (line.station, arrayvec::ArrayVec::<_, 4>::new());
        let (route_count, is_shared) = (station.routes.len, station.resources.len == 1);
        let entries = &self.network.entries[station.entries.to_range()];
        let is_supported = line.server_count == station.resources.len as usize
            && station.stages.len == route_count
            && match is_shared {
                // Moves would be counted from the releases of one route.
                true => station.entries.len == route_count && !self.budget.has_step_limit(),
                false => station.resources.len == route_count,
            };
        is_supported.then_some(())?;
        for index in 0..route_count {
            let index = if is_shared { entries[index as usize].first_route } else { index };
            let route = &self.network.routes[(station.routes.start + index) as usize];
            let Stage::Delay { ref delay, position, output, next: None, .. } =
                self.get_stages(station)[route.first_stage.index()]
            else {
                return None;
            };
            let idle_count = usize::from(self.scratch.iter_residents(position).next().is_none());
            let advance = Advance { position, starts: route.starts, output, idle_count };
            (delay.dependence == Dependence::None)
                .then(|| routes.try_push((delay, advance)).ok())??;
        }
        let kernel = match (route_count, is_shared) {
            (2, false) => run_kernel::<2, false>,
            (3, false) => run_kernel::<3, false>,
            (4, false) => run_kernel::<4, false>,
            (2, true) => run_kernel::<2, true>,
            (3, true) => run_kernel::<3, true>,
            (4, true) => run_kernel::<4, true>,
            _ => return None,
        };
        Some(kernel(self, line, &routes))
    }
}
