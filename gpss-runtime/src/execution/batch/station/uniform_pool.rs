//! The servers of one resource that is held for one ADVANCE.
//!
//! A departure is written when its server takes the next arrival. That is always the earliest
//! server, so the departures are in order without a sort.

use super::super::columns::{Column, Numbers, copy_cells, is_strictly_increasing};
use super::super::sampler::{BufferedSampler, ExponentialSampler, Sampler};
use super::super::window::Window;
use super::super::{BatchResult, Rejected, require};
use super::discipline::serve_line;
use super::servers::{ServerMemory, Servers, Service, Sorted, Tournament};
use super::{Line, Pool};
use crate::interface::{ColumnId, PositionId, Stage};
use crate::state::Job;

/// The service of a server that has become idle and that no arrival will take.
const NO_SERVICE: Service = Service { due: f64::MAX, start: 0.0, row: u32::MAX };

/// The ADVANCE of a station.
#[derive(Clone, Copy)]
pub(super) struct Advance {
    pub(super) position: PositionId,
    pub(super) starts: ColumnId,
    pub(super) output: ColumnId,
    /// The number of servers that are idle when the batch begins.
    pub(super) idle_count: usize,
}

struct UniformPool<'a, V, D> {
    servers: V,
    delays: D,
    /// The service that each start replaced, beginning with the idle servers.
    releases: Column<'a>,
    advance: Advance,
}

impl<'a, V: Servers<'a>, D: Sampler> Pool<'a> for UniformPool<'a, V, D> {
    #[inline(always)]
    fn get_free_time(&self) -> f64 {
        self.servers.get_earliest()
    }

    #[inline(always)]
    fn begin_service(
        &mut self,
        window: &mut Window<'a>,
        index: usize,
        (_, row): (f64, u32),
        start: f64,
    ) -> BatchResult {
        let due = start + self.delays.sample(&mut window.evaluator, start, row)?;
        require(due > start)?;
        self.releases.set(index, self.servers.replace_earliest(Service { due, start, row }));
        Ok(())
    }

    #[inline(always)]
    fn finish(mut self, window: &mut Window<'a>, served: Column<'a>) -> BatchResult {
        self.delays.finish(&mut window.evaluator)?;
        let (releases, mut count) =
            (window.scratch.columns.open(self.advance.output), served.len());
        while self.servers.get_earliest() <= window.budget.horizon {
            require(count < releases.len())?;
            releases.set(count, self.servers.replace_earliest(NO_SERVICE));
            count += 1;
        }
        window.suspend_services(self.advance, self.servers.into_memory())?;
        window.record_departures(self.advance, served, count)?;
        require(is_strictly_increasing(window.scratch.columns.get(self.advance.output).times))
    }
}

/// One server, whose departures are in the order of the starts.
struct SingleServer<'a, D> {
    /// The end of the latest service.
    due: f64,
    delays: D,
    /// The end of the service before each start.
    release_times: Numbers<'a>,
    advance: Advance,
}

impl<'a, D: Sampler> Pool<'a> for SingleServer<'a, D> {
    #[inline(always)]
    fn get_free_time(&self) -> f64 {
        self.due
    }

    #[inline(always)]
    fn begin_service(
        &mut self,
        window: &mut Window<'a>,
        index: usize,
        (_, row): (f64, u32),
        start: f64,
    ) -> BatchResult {
        self.release_times[index].set(self.due);
        self.due = start + self.delays.sample(&mut window.evaluator, start, row)?;
        require(self.due > start)
    }

    #[inline(always)]
    fn finish(self, window: &mut Window<'a>, served: Column<'a>) -> BatchResult {
        self.delays.finish(&mut window.evaluator)?;
        window.finish_single_server(self.advance, served, self.due)
    }
}

fn run_single_kernel<'a>(
    window: &mut Window<'a>,
    line: &Line<'a>,
    advance: Advance,
    delays: impl Sampler,
) -> BatchResult {
    serve_line(
        window,
        line,
        #[inline(always)]
        move |window, len| {
            let resident = window.scratch.iter_residents(advance.position).next();
            let due = resident.map_or(window.view.clock.now, |job| job.due);
            let release_times = &window.scratch.columns.open(advance.output).times[..len];
            Ok(SingleServer { due, delays, release_times, advance })
        },
    )
}

/// Serves `line` with servers of the type `V`.
fn run_kernel<'a, V: Servers<'a>>(
    window: &mut Window<'a>,
    line: &Line<'a>,
    advance: Advance,
    delays: impl Sampler,
) -> BatchResult {
    serve_line(
        window,
        line,
        #[inline(always)]
        move |window, len| {
            let (scratch, origin) = (window.scratch, window.view.clock.now);
            let mut servers =
                V::new(ServerMemory::new(line.server_count, origin, scratch.keys, scratch.counts));
            for Job { due, order, row, .. } in scratch.iter_residents(advance.position) {
                servers.replace_earliest(Service { due, start: f64::from_bits(order), row });
            }
            let releases = scratch.columns.open(advance.output).slice(0..len);
            Ok(UniformPool { servers, delays, releases, advance })
        },
    )
}

fn select_kernel<'a>(
    window: &mut Window<'a>,
    line: &Line<'a>,
    advance: Advance,
    delays: impl Sampler,
) -> BatchResult {
    let kernel = match line.server_count {
        ..=1 => return run_single_kernel(window, line, advance, delays),
        2 => run_kernel::<Sorted<'a, 2>>,
        3..=4 => run_kernel::<Sorted<'a, 4>>,
        5..=6 => run_kernel::<Sorted<'a, 6>>,
        7..=8 => run_kernel::<Tournament<'a, 3>>,
        9..=16 => run_kernel::<Tournament<'a, 4>>,
        17..=32 => run_kernel::<Tournament<'a, 5>>,
        33..=64 => run_kernel::<Tournament<'a, 6>>,
        65..=256 => run_kernel::<Tournament<'a, 8>>,
        257..=1024 => run_kernel::<Tournament<'a, 10>>,
        1025.. => run_kernel::<Tournament<'a, 12>>,
    };
    kernel(window, line, advance, delays)
}

impl<'a> Window<'a> {
    pub(super) fn serve_from_uniform_pool(
        &mut self,
        line: &Line<'a>,
        stage: &'a Stage,
    ) -> BatchResult {
        let Stage::Delay { ref delay, position, output, .. } = *stage else { return Err(Rejected) };
        let advance = Advance {
            position,
            starts: line.station.starts,
            output,
            idle_count: line.server_count - line.busy_count,
        };
        match ExponentialSampler::from_operand(&self.evaluator, *delay) {
            Some(delays) => select_kernel(self, line, advance, delays),
            None => {
                let is_in_order = line.max_waiting.is_none() && !line.station.has_priorities;
                let rows = if is_in_order { line.arrivals.rows } else { &[] };
                let delays = BufferedSampler::new(
                    delay,
                    &self.scratch.buffers[0],
                    line.arrivals.len(),
                    rows,
                );
                select_kernel(self, line, advance, delays)
            }
        }
    }

    /// Completes the column of a single server that has `served` those arrivals, and whose last
    /// service ends at `due`.
    pub(super) fn finish_single_server(
        &mut self,
        advance: Advance,
        served: Column<'a>,
        due: f64,
    ) -> BatchResult {
        let (columns, count) = (self.scratch.columns, served.len());
        let releases = columns.open(advance.output);
        let mut last = self.scratch.iter_residents(advance.position).next().unwrap_or_default();
        releases.rows[0].set(last.row);
        copy_cells(served.rows, &releases.rows[1..]);
        if let Some(row) = served.rows.last() {
            let order = columns.open(advance.starts).times[count - 1].get().to_bits();
            last = Job { due, order, row: row.get(), position: Some(advance.position) };
        }
        let has_ended = due <= self.budget.horizon;
        if has_ended {
            releases.times[count].set(due);
        } else {
            self.suspend(last);
        }
        self.record_departures(advance, served, count + usize::from(has_ended))
    }

    /// Suspends the services that remain in `servers`.
    fn suspend_services(&mut self, advance: Advance, servers: ServerMemory<'a>) -> BatchResult {
        for Service { due, start, row } in servers.iter_services() {
            require(due > self.budget.horizon)?;
            if row != NO_SERVICE.row {
                self.suspend(Job {
                    due,
                    order: start.to_bits(),
                    row,
                    position: Some(advance.position),
                });
            }
        }
        Ok(())
    }

    /// Makes the departures of `advance` from its first `release_count` releases. `served` has the
    /// arrival that followed each release.
    fn record_departures(
        &mut self,
        advance: Advance,
        served: Column<'a>,
        release_count: usize,
    ) -> BatchResult {
        let columns = self.scratch.columns;
        columns.set_range(advance.output, advance.idle_count..release_count);
        self.outcome.move_count += (release_count - advance.idle_count) as i64;
        if self.budget.has_step_limit() {
            // A transaction that has waited moves once more.
            let releases = columns.open(advance.output).times.iter().zip(served.times);
            for (release, arrival) in releases.skip(advance.idle_count) {
                require(release.get() != arrival.get())?;
                self.outcome.move_count += i64::from(release.get() > arrival.get());
            }
        }
        Ok(())
    }
}
