//! Checks the name of a statistic against a model that has not run.

use gpss_runtime::{Kind, StoreId};

use crate::Report;
use crate::experiment::results::{Error, Figure};

/// Returns the statistic called `name` if it belongs to an entity that the model names, which a
/// replication may never reach.
///
/// # Errors
///
/// [`Error::Unknown`] if no replication can have such a statistic.
pub(super) fn resolve_statistic(
    report: Report<'_>,
    metrics: &[String],
    name: &str,
) -> Result<Option<Figure>, Error> {
    let upper_case = name.to_uppercase();
    let mut is_known = metrics.iter().any(|metric| metric.to_uppercase() == upper_case);
    report.visit_statistics(&mut |position, _| {
        is_known |= position.index == 0
            && Figure::from_position(position).to_string().to_uppercase() == upper_case;
    });
    if is_known {
        return Ok(None);
    }
    let create_error = || Error::from_unknown_statistic(name);
    let (section, rest) = upper_case.split_once('.').ok_or_else(create_error)?;
    let (label, statistic) = rest.rsplit_once('.').ok_or_else(create_error)?;
    let (statistic, index) =
        match statistic.strip_suffix(']').and_then(|prefix| prefix.split_once('[')) {
            Some((statistic, index)) => {
                (statistic, index.parse().ok().filter(|&index| index > 0).ok_or_else(create_error)?)
            }
            None => (statistic, 0),
        };
    let mut found: Option<(Kind, Figure)> = None;
    report.visit_statistic_names(&mut |kind, known_section, known_statistic, is_indexed| {
        if known_section.eq_ignore_ascii_case(section)
            && known_statistic.eq_ignore_ascii_case(statistic)
            && is_indexed == (index > 0)
        {
            found = Some((kind, Figure::new(known_section, label, known_statistic, index)));
        }
    });
    let ((kind, key), metadata) = (found.ok_or_else(create_error)?, report.get_metadata());
    let mut entities =
        metadata.get_static_entities().iter().filter(|entity| entity.kind == kind).peekable();
    if entities.peek().is_some() {
        let is_named = entities.any(|entity| report.get_static_label(entity).to_string() == label);
        return if is_named { Ok((index == 0).then_some(key)) } else { Err(create_error()) };
    }
    // The entities of this kind are numbered at run time, if the model has any.
    let is_numbered = label.trim_start_matches(char::is_alphabetic).parse::<u32>().is_ok();
    let has_entities = metadata.get_capacities()[StoreId::from_kind(kind)] > 0;
    let name = label.split_once('[').map_or(label, |(array, _)| array);
    if has_entities && (is_numbered || report.value(name).is_some()) {
        Ok(None)
    } else {
        Err(create_error())
    }
}
