//! Service in order of priority, and by arrival within each priority.

use arrayvec::ArrayVec;

use super::super::columns::{Column, Indices, get_max, get_min};
use super::super::window::Window;
use super::super::{BatchResult, Rejected, require};
use super::{Line, Pool};
use crate::interface::{AttributeId, ColumnId};

/// A batch with more distinct priorities at one station is rejected, since each start examines all.
const MAX_CLASSES: usize = 16;

/// The arrivals of one priority that have not started.
#[derive(Clone, Copy)]
struct Class {
    priority: f64,
    /// The index of the first, which is past the last arrival if there is none.
    first: u32,
    /// The time of the first, or infinity.
    first_time: f64,
}

/// Returns the classes of `arrivals`, the highest first. Each of `links` becomes the index of the
/// next arrival of the same class.
fn link_classes(
    window: &Window<'_>,
    arrivals: Column<'_>,
    links: Indices<'_>,
) -> BatchResult<ArrayVec<Class, MAX_CLASSES>> {
    let (priorities, mut classes) = (
        window.scratch.attributes.get(AttributeId::PRIORITY),
        ArrayVec::<Class, MAX_CLASSES>::new(),
    );
    for index in (0..arrivals.len()).rev() {
        let (first_time, row) = arrivals.get(index);
        let class =
            Class { priority: priorities[row as usize].get(), first: index as u32, first_time };
        // A count has no unpredictable branch.
        let rank: usize =
            classes.iter().map(|other| usize::from(other.priority > class.priority)).sum();
        match classes.get_mut(rank).filter(|other| other.priority == class.priority) {
            Some(other) => links[index].set(core::mem::replace(other, class).first),
            None => {
                links[index].set(u32::MAX);
                classes.try_insert(rank, class).map_err(|_| Rejected)?;
            }
        }
    }
    Ok(classes)
}

/// Starts the arrivals of `line` that can start within the horizon, and leaves the others waiting.
/// Returns the former in order of their `starts`.
#[inline(always)]
pub(super) fn serve_by_priority<'a>(
    window: &mut Window<'a>,
    line: &Line<'a>,
    pool: &mut impl Pool<'a>,
    starts: Column<'a>,
) -> BatchResult<Column<'a>> {
    let (arrivals, horizon) = (line.arrivals, window.budget.horizon);
    let (served, links) = (
        window.scratch.columns.open(ColumnId::SERVED),
        window.scratch.columns.open(ColumnId::SPARE).rows,
    );
    let mut classes = link_classes(window, arrivals, links)?;
    let mut count = 0;
    while count < arrivals.len() && pool.get_free_time() <= horizon {
        let free_time = pool.get_free_time();
        let start = get_max(
            free_time,
            classes.iter().map(|class| class.first_time).fold(f64::INFINITY, get_min),
        );
        let (mut rank, mut is_found, mut has_tie) = (0, false, false);
        for class in &classes {
            is_found |= class.first_time <= start;
            has_tie |= class.first_time == free_time;
            rank += usize::from(!is_found);
        }
        require(!has_tie)?;
        let class = &mut classes[rank];
        let arrival = arrivals.get(class.first as usize);
        class.first = links[class.first as usize].get();
        class.first_time =
            arrivals.times.get(class.first as usize).map_or(f64::INFINITY, |time| time.get());
        served.set(count, arrival);
        starts.times[count].set(start);
        pool.begin_service(window, count, arrival, start)?;
        count += 1;
    }
    leave_classes_waiting(window, line, &classes, links);
    Ok(served.slice(0..count))
}

fn leave_classes_waiting<'a>(
    window: &mut Window<'a>,
    line: &Line<'a>,
    classes: &[Class],
    links: Indices<'_>,
) {
    for class in classes {
        let mut index = class.first as usize;
        while index < line.arrivals.len() {
            window.leave_waiting(line, index, line.arrivals.get(index));
            index = links[index].get() as usize;
        }
    }
}
