//! First-come, first-served order, and the arrivals that a station refuses.

use super::super::columns::{Column, get_max};
use super::super::simd::{run_outlined, run_vectorized};
use super::super::window::Window;
use super::super::{BatchResult, require};
use super::priorities::serve_by_priority;
use super::{Line, Pool};
use crate::interface::Limit;

/// Serves `line` from the pool that `create_pool` returns for its number of arrivals. The pool is
/// created inside each kernel, where it can stay in registers.
#[inline(always)]
pub(super) fn serve_line<'a, P: Pool<'a>>(
    window: &mut Window<'a>,
    line: &Line<'a>,
    create_pool: impl FnOnce(&mut Window<'a>, usize) -> BatchResult<P>,
) -> BatchResult {
    let (columns, station) = (window.scratch.columns, line.station);
    let get_starts = || columns.open(station.starts).slice(0..line.arrivals.len());
    match (&station.limit, line.max_waiting) {
        _ if station.has_priorities => run_outlined(|| {
            let mut pool = create_pool(window, line.arrivals.len())?;
            let served = serve_by_priority(window, line, &mut pool, get_starts())?;
            window.record_starts(line, served)?;
            pool.finish(window, served)
        }),
        (Some(limit), Some(max_waiting)) => run_outlined(|| {
            let mut pool = create_pool(window, line.arrivals.len())?;
            let (admitted, count) =
                serve_with_limit(window, line, &mut pool, get_starts(), (limit, max_waiting))?;
            finish_in_order(window, line, admitted, count)?;
            pool.finish(window, admitted.slice(0..count))
        }),
        _ => run_vectorized(
            #[inline(always)]
            || {
                // With one copy of the length, the kernel has no bounds check.
                let arrivals = line.arrivals;
                let mut pool = create_pool(window, arrivals.len())?;
                let count = serve_in_order(window, arrivals, &mut pool, get_starts())?;
                finish_in_order(window, line, line.arrivals, count)?;
                pool.finish(window, line.arrivals.slice(0..count))
            },
        ),
    }
}

/// Sets the columns of `line`, and leaves the `admitted` arrivals after `started_count` waiting.
fn finish_in_order<'a>(
    window: &mut Window<'a>,
    line: &Line<'a>,
    admitted: Column<'a>,
    started_count: usize,
) -> BatchResult {
    let columns = window.scratch.columns;
    if let Some(limit) = &line.station.limit {
        if line.max_waiting.is_none() {
            admitted.copy_to(columns.open(limit.admitted));
        }
        columns.set_range(limit.admitted, line.waiter_count..admitted.len());
        columns.set_range(limit.refused, 0..line.arrivals.len() - admitted.len());
    }
    for index in started_count..admitted.len() {
        window.leave_waiting(line, index, admitted.get(index));
    }
    window.record_starts(&Line { arrivals: admitted, ..*line }, admitted.slice(0..started_count))
}

/// Starts each of `arrivals` that can start within the horizon, and returns their number.
#[inline(always)]
fn serve_in_order<'a>(
    window: &mut Window<'a>,
    arrivals: Column<'a>,
    pool: &mut impl Pool<'a>,
    starts: Column<'a>,
) -> BatchResult<usize> {
    let (horizon, len) = (window.budget.horizon, arrivals.len());
    let (arrivals, starts) = (arrivals.slice(0..len), starts.slice(0..len));
    for index in 0..len {
        let (free_time, arrival) = (pool.get_free_time(), arrivals.get(index));
        if free_time > horizon {
            return Ok(index);
        }
        let start = get_max(free_time, arrival.0);
        starts.times[index].set(start);
        pool.begin_service(window, index, arrival, start)?;
    }
    Ok(len)
}

/// Like [`serve_in_order`], but refuses an arrival if `max_waiting` others wait: if the one that
/// was admitted that many before it has not started. Also returns the admitted arrivals.
#[inline(always)]
fn serve_with_limit<'a>(
    window: &mut Window<'a>,
    line: &Line<'a>,
    pool: &mut impl Pool<'a>,
    starts: Column<'a>,
    (limit, max_waiting): (&Limit, usize),
) -> BatchResult<(Column<'a>, usize)> {
    let (horizon, len) = (window.budget.horizon, line.arrivals.len());
    let [admitted, refused] =
        [limit.admitted, limit.refused].map(|id| window.scratch.columns.open(id).slice(0..len));
    let (arrivals, waiter_count) = (line.arrivals.slice(0..len), line.waiter_count);
    let mut admitted_count = 0;
    for index in 0..len {
        let (free_time, arrival) = (pool.get_free_time(), arrivals.get(index));
        let vacancy_time = match max_waiting {
            0 => free_time,
            _ => (starts.times.get(usize::wrapping_sub(admitted_count, max_waiting)))
                .map_or(0.0, |start| start.get()),
        };
        if vacancy_time >= arrival.0 && index >= waiter_count {
            require(vacancy_time > arrival.0)?;
            refused.set(index - admitted_count, arrival);
            continue;
        }
        admitted.set(admitted_count, arrival);
        // A start after the horizon is only a lower bound.
        let start = get_max(free_time, arrival.0);
        starts.times[admitted_count].set(start);
        if free_time <= horizon {
            pool.begin_service(window, admitted_count, arrival, start)?;
        }
        admitted_count += 1;
    }
    let started_count =
        starts.times[..admitted_count].partition_point(|start| start.get() <= horizon);
    Ok((admitted.slice(0..admitted_count), started_count))
}
