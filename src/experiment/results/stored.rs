//! The serialized format of [`Results`]. Later releases must still read it.

use std::borrow::Cow;
use std::sync::Arc;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::collection::Results;
use super::design::Design;
use super::key::Figure;
use super::model_info::ModelInfo;
use super::scenario::{Outcome, Replication};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct StoredResults<'a> {
    /// The format version.
    gpss_results: u32,
    model: Cow<'a, ModelInfo>,
    design: Cow<'a, Design>,
    scenarios: Vec<StoredScenario<'a>>,
}

#[derive(Serialize, Deserialize)]
struct StoredScenario<'a> {
    is_imprecise: bool,
    #[serde(rename = "figures")]
    keys: Cow<'a, [Figure]>,
    replications: Vec<StoredReplication>,
}

/// A replication's number, and either one value per key or its error message.
type StoredReplication = (u32, Result<Vec<Option<f64>>, String>);

impl Serialize for Results {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let store_replication = |replication: &Replication| match &replication.outcome {
            Outcome::Measured(_, values) => (
                replication.number,
                Ok(values.iter().map(|&value| (!value.is_nan()).then_some(value)).collect()),
            ),
            Outcome::Failed(message) => (replication.number, Err(message.clone())),
        };
        let scenarios = self.scenarios.iter().map(|scenario| StoredScenario {
            is_imprecise: scenario.is_imprecise,
            keys: Cow::Borrowed(&scenario.keys),
            replications: scenario.replications.iter().map(store_replication).collect(),
        });
        let (model, design) = (Cow::Borrowed(&*self.model_info), Cow::Borrowed(&*self.design));
        StoredResults {
            gpss_results: FORMAT_VERSION,
            model,
            design,
            scenarios: scenarios.collect(),
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Results {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StoredResults { gpss_results, model, design, scenarios } =
            StoredResults::deserialize(deserializer)?;
        if gpss_results != FORMAT_VERSION {
            return Err(D::Error::custom(format!(
                "unsupported results format {gpss_results}: this version of gpss reads format {FORMAT_VERSION}"
            )));
        }
        design.validate(&(1..=1)).map_err(D::Error::custom)?;
        let mut results = Self::new(model.into_owned(), design.into_owned());
        let create_corruption_error = || D::Error::custom("the results are corrupt");
        if scenarios.len() != results.scenarios.len() {
            return Err(create_corruption_error());
        }
        for (scenario, StoredScenario { is_imprecise, keys, replications }) in
            results.scenarios.iter_mut().zip(scenarios)
        {
            let (keys, is_sorted): (Arc<[Figure]>, _) =
                (keys.into(), replications.is_sorted_by(|a, b| a.0 < b.0));
            let replications = replications.into_iter().map(|(number, outcome)| {
                let outcome = match outcome {
                    Ok(values) if values.len() != keys.len() => return None,
                    Ok(values) => Outcome::Measured(
                        Arc::clone(&keys),
                        values.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect(),
                    ),
                    Err(message) => Outcome::Failed(message),
                };
                is_sorted.then_some(Replication { number, outcome })
            });
            scenario.add_replications(
                replications.collect::<Option<_>>().ok_or_else(create_corruption_error)?,
            );
            scenario.is_imprecise = is_imprecise;
        }
        Ok(results)
    }
}
