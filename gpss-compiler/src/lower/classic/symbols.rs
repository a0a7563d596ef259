//! Assigns entity numbers to the names of a classic model.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use gpss_runtime::{Kind, Name, Unary, Width};

use crate::lower::IdentityResolver;
use crate::model::{Binding, Expr, Identity, Model, NameInfo, RefId};
use crate::syntax::ClassicContext;

/// A set of entities that share one range of numbers.
type Class = (Kind, Width);

/// The numbers of a class that are in use, and a lower bound on the free ones.
#[derive(Default)]
struct UsedNumbers {
    numbers: HashSet<u32>,
    lower_bound: u32,
}

/// Assigns each entity name, in source order, the lowest number that is free in every class that
/// uses it.
pub(in crate::lower) fn number_symbols(
    model: &Model,
    classic_context: &ClassicContext,
    resolve: IdentityResolver,
) -> Vec<NameInfo> {
    let (mut used, mut classes_by_name) =
        (HashMap::<Class, UsedNumbers>::new(), HashMap::<Name, Vec<Class>>::new());
    let mut first_uses = HashMap::new();
    for reference in &model.references {
        let (width, number) = match model[reference.number] {
            Expr::Unary(Unary::Select(width, _), number) => (width, &model[number]),
            Expr::Number(number) => {
                (Width::from_tagged_number(number as u32), &model[reference.number])
            }
            ref number => (Width::Fullword, number),
        };
        match *number {
            Expr::Number(number) => {
                _ = used
                    .entry((reference.kind, width))
                    .or_default()
                    .numbers
                    .insert(number as u32 & Width::MAX_NUMBER)
            }
            Expr::Name(name) if model[name].binding == Binding::System => {
                classes_by_name.entry(name).or_default().push((reference.kind, width));
                first_uses
                    .entry(name)
                    .and_modify(|first| *first = reference.span.min(*first))
                    .or_insert(reference.span);
            }
            _ => {}
        }
    }
    // A name can also reach an operand as a value, as through a FUNCTION and a parameter.
    let computed = Vec::from_iter(
        (0..model.references.len()).map(RefId).filter(|&id| model.get_identity(id).is_none()),
    );
    let is_unnumbered = |expr: &Expr| match *expr {
        Expr::Name(name) => {
            model[name].binding == Binding::System && !classes_by_name.contains_key(&name)
        }
        _ => false,
    };
    if !computed.is_empty() && model.exprs.iter().any(is_unnumbered) {
        for (&id, identities) in computed.iter().zip(resolve(model, &computed)) {
            for identity in identities.into_iter().flatten() {
                if let Identity::Name(name) = identity
                    && model[name].binding == Binding::System
                {
                    classes_by_name
                        .entry(name)
                        .or_default()
                        .push((model[id].kind, Width::Fullword));
                    first_uses.entry(name).or_insert(model[name].span);
                }
            }
        }
    }
    let reserved = merge_ranges(classic_context.reserved.clone());
    let mut symbols = Vec::from_iter(classes_by_name);
    symbols.sort_by_key(|&(name, _)| (first_uses[&name], name));
    let number = |(name, mut classes): (Name, Vec<Class>)| {
        classes.sort();
        classes.dedup();
        let lowest = classes.iter().map(|class| used.entry(*class).or_default().lower_bound).max();
        let number = find_free_number(&classes, &used, &reserved, lowest.unwrap_or(0));
        for class in classes {
            used.entry(class).or_default().numbers.insert(number);
            let lower_bound =
                find_free_number(&[class], &used, &reserved, used[&class].lower_bound);
            used.entry(class).or_default().lower_bound = lower_bound;
        }
        NameInfo { binding: Binding::Constant(number.into()), ..model[name].clone() }
    };
    symbols.into_iter().map(number).collect()
}

/// Sorts `ranges`, and merges those of one kind that overlap or touch.
fn merge_ranges(mut ranges: Vec<(Kind, Range<u32>)>) -> Vec<(Kind, Range<u32>)> {
    ranges.sort_by_key(|(kind, range)| (*kind, range.start));
    ranges.dedup_by(|(kind, range), (earlier_kind, earlier)| {
        let is_merged = kind == earlier_kind && range.start <= earlier.end;
        if is_merged {
            earlier.end = earlier.end.max(range.end);
        }
        is_merged
    });
    ranges
}

/// Returns the lowest positive number from `start` on that is neither used nor reserved in any of
/// `classes`. `reserved` comes from [`merge_ranges`].
fn find_free_number(
    classes: &[Class],
    used: &HashMap<Class, UsedNumbers>,
    reserved: &[(Kind, Range<u32>)],
    start: u32,
) -> u32 {
    let skip_number = |class: &Class, number: u32| {
        let index =
            reserved.partition_point(|(kind, range)| (*kind, range.end) <= (class.0, number));
        match reserved.get(index) {
            Some((kind, range)) if *kind == class.0 && range.contains(&number) => Some(range.end),
            _ => used[class].numbers.contains(&number).then(|| number + 1),
        }
    };
    let mut number = start.max(1);
    while let Some(next) = classes.iter().find_map(|class| skip_number(class, number)) {
        number = next;
    }
    number
}
