//! The results of an experiment as JSON.

use gpss::experiment::{Estimate, Figure, Scenario};
use serde_json::{Value, json};

use crate::failure::{Failure, get_status_name};
use crate::output::experiment::query::QueryResult;

pub(super) fn serialize_results(
    file_name: &str,
    query: &QueryResult<'_>,
    failure: Option<&Failure>,
) -> Value {
    let scenarios = query.results.scenarios().iter();
    json!({
        "file": file_name,
        "status": get_status_name(failure),
        "error": failure.map(|failure| &failure.message),
        "cheapest": query.cheapest.map(serialize_inputs),
        "undecided": Value::from_iter(query.undecided.iter().copied().map(serialize_inputs)),
        "search": query.search.map(|search| json!({
            "cost": search.cost,
            "setting_count": search.setting_count,
            "rejected_count": search.rejected_count,
        })),
        "ineffective_inputs": query.results.find_ineffective_inputs(),
        "scenarios": Value::from_iter(scenarios.map(|scenario| serialize_scenario(query, scenario))),
    })
}

/// Returns the object for a model whose experiment produced no results.
pub(super) fn serialize_failure(file_name: &str, failure: &Failure) -> Value {
    json!({ "file": file_name, "status": get_status_name(Some(failure)), "error": failure.message })
}

fn serialize_inputs(scenario: &Scenario) -> Value {
    scenario.setting().collect()
}

fn serialize_scenario<'a>(query: &QueryResult<'a>, scenario: &'a Scenario) -> Value {
    let to_entry =
        |(statistic, estimate): (&Figure, Estimate)| (statistic.to_string(), json!(estimate));
    json!({
        "setting": serialize_inputs(scenario),
        "replications": scenario.replications(),
        "failures": Vec::from_iter(scenario.failures()),
        "growing": Vec::from_iter(scenario.growing()),
        "is_steady": scenario.is_steady(),
        "warnings": scenario.warnings(),
        "is_imprecise": scenario.is_imprecise(),
        "suggested_warmup": scenario.suggested_warmup(),
        "estimates": Value::from_iter(scenario.estimates().map(to_entry)),
        "series": scenario.series(),
        "differences": Value::from_iter(query.iter_differences(scenario).map(to_entry)),
    })
}
