//! Depth-first search of any directed graph.

use std::collections::BTreeSet;

/// Iterates once over each of `starts`, and each node that `list_neighbours` leads to from them.
pub(crate) fn iter_reachable<N: Copy + Ord, I: IntoIterator<Item = N>>(
    starts: impl IntoIterator<Item = N>,
    mut list_neighbours: impl FnMut(N) -> I,
) -> impl Iterator<Item = N> {
    let (mut pending, mut reached) = (Vec::from_iter(starts), BTreeSet::new());
    std::iter::from_fn(move || {
        let node = std::iter::from_fn(|| pending.pop()).find(|&node| reached.insert(node))?;
        pending.extend(list_neighbours(node));
        Some(node)
    })
}
