//! The scenarios of one experiment, and the merging of its parts.

use std::collections::HashSet;

use std::sync::Arc;

use super::design::Design;
use super::error::Error;
use super::key::Figure;
use super::model_info::ModelInfo;
use super::scenario::Scenario;
use crate::Model;
use crate::experiment::statistics::Estimate;

/// The results of an [`Experiment`](crate::Experiment): one [`Scenario`] per setting.
///
/// `Display` writes the [`summary`](Self::summary). With the `serde` feature, results can be stored
/// and loaded again, so that parts from several machines can be [merged](Self::merge).
///
/// # Examples
///
/// ```
/// gpss::gpss! {
///     model Arrivals(gap: f64 = 10.0) {
///         GENERATE  (Exponential(1,0,Gap))
///         TERMINATE 1
///     }
/// }
///
/// let create_experiment =
///     || gpss::Experiment::new(|| Arrivals::seeded(0)).count(100).sweep("gap", [5, 10, 20]);
/// let mut results = create_experiment().part(1..=10).run()?;
/// results.merge(create_experiment().part(11..=20).run()?)?;
/// assert_eq!(results.scenario([10])?.replications(), 20);
///
/// // Find the highest arrival rate at which 100 arrivals take more than 800 time units.
/// let best = results.cheapest("clock.end_time", 800.0.., |scenario| scenario.input("gap").unwrap())?;
/// assert_eq!(best.unwrap().to_string(), "gap = 10");
/// # Ok::<(), gpss::experiment::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Results {
    pub(crate) model_info: Arc<ModelInfo>,
    pub(crate) design: Arc<Design>,
    pub(crate) scenarios: Vec<Scenario>,
}

impl Results {
    /// Creates results with no replications, after checking that `model` has every swept input.
    pub(crate) fn from_model(design: &Design, model: &impl Model) -> Result<Self, Error> {
        let model_info = ModelInfo::from_model(model);
        let mut inputs = design
            .sweeps
            .iter()
            .map(|sweep| &sweep.0)
            .chain(design.schedule.iter().map(|change| &change.1));
        if let Some(input) = inputs.find(|input| model.input(input).is_none()) {
            let inputs =
                Vec::from_iter(model_info.inputs.iter().map(|(name, _)| format!("`{name}`")));
            let input_names = if inputs.is_empty() { "none".to_owned() } else { inputs.join(", ") };
            return Err(Error::Design(format!(
                "the model has no input called `{input}`; it has {input_names}"
            )));
        }
        Ok(Self::new(model_info, design.clone()))
    }

    pub(crate) fn new(model_info: ModelInfo, design: Design) -> Self {
        let (model_info, design) = (Arc::new(model_info), Arc::new(design));
        let scenarios = design
            .list_settings()
            .into_iter()
            .map(|setting| Scenario::new(Arc::clone(&model_info), Arc::clone(&design), setting));
        Self { scenarios: scenarios.collect(), model_info, design }
    }

    pub(crate) fn get_scenarios_mut(&mut self) -> &mut [Scenario] {
        &mut self.scenarios
    }

    /// Returns the model's name.
    pub fn title(&self) -> &str {
        &self.model_info.title
    }

    /// Returns the name and values of each sweep.
    pub fn get_sweeps(&self) -> &[(String, Vec<f64>)] {
        &self.design.sweeps
    }

    /// Returns one scenario per setting, with the last sweep varying fastest. An experiment with no
    /// sweep has one.
    pub fn scenarios(&self) -> &[Scenario] {
        &self.scenarios
    }

    /// Returns the scenario whose swept inputs have `values`, in the order of the sweeps.
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`] if no scenario has these values.
    pub fn scenario(
        &self,
        values: impl IntoIterator<Item: crate::Scalar>,
    ) -> Result<&Scenario, Error> {
        let values = Vec::from_iter(values.into_iter().map(crate::Scalar::to_number));
        let found = self
            .scenarios
            .iter()
            .find(|scenario| scenario.setting().map(|(_, value)| value).eq(values.iter().copied()));
        found.ok_or_else(|| {
            Error::Unknown(format!(
                "no setting is {values:?}: specify one value per sweep, in order"
            ))
        })
    }

    /// Returns [`Scenario::estimate`] of the only scenario of an experiment with no sweep.
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`] if there are several scenarios, and otherwise as for
    /// [`Scenario::estimate`].
    pub fn estimate(&self, statistic: &str) -> Result<Estimate, Error> {
        match self.scenarios.as_slice() {
            [only] => only.estimate(statistic),
            _ => Err(Error::Unknown(format!(
                "the results have {} settings: select one with `scenario`",
                self.scenarios.len()
            ))),
        }
    }

    /// Returns `None` if every replication failed, since there is then nothing to compare `name` with.
    pub(crate) fn find_statistic(&self, name: &str) -> Result<Option<&Figure>, Error> {
        match self.scenarios.iter().find_map(|scenario| scenario.find_statistic(name).ok()) {
            None if self.scenarios.iter().any(Scenario::has_measurement) => {
                Err(Error::from_unknown_statistic(name))
            }
            found => Ok(found),
        }
    }

    /// Adds the replications of another [part](crate::Experiment::part). Merging all parts, in any
    /// order, produces exactly the results of a single run.
    ///
    /// # Errors
    ///
    /// [`Error::Mismatch`] if the `gpss` version, the model or the configuration differs, or both
    /// hold the same replication. `self` is then unchanged.
    pub fn merge(&mut self, part: Self) -> Result<(), Error> {
        let (own, other) = (&self.model_info, &part.model_info);
        let collect_numbers = |scenario: &Scenario| {
            HashSet::<u32>::from_iter(
                scenario.replications.iter().map(|replication| replication.number),
            )
        };
        let mut pairs = self.scenarios.iter().zip(&part.scenarios);
        let mismatch = if own.version != other.version {
            format!("they come from versions {} and {} of gpss", own.version, other.version)
        } else if (&own.fingerprint, &own.inputs) != (&other.fingerprint, &other.inputs) {
            "the model or its inputs differ".to_owned()
        } else if self.design != part.design {
            "the seed, lengths, metrics, series, schedules, sweeps or confidence differ".to_owned()
        } else if let Some(number) = pairs
            .find_map(|(a, b)| collect_numbers(a).intersection(&collect_numbers(b)).min().copied())
        {
            format!("both have replication {number}")
        } else {
            self.scenarios.iter_mut().zip(part.scenarios).for_each(|(own, other)| {
                own.is_imprecise |= other.is_imprecise;
                own.add_replications(other.replications);
            });
            return Ok(());
        };
        Err(Error::Mismatch(format!("cannot merge the results: {mismatch}")))
    }

    /// Returns the swept inputs whose values all produced the same statistics in every replication.
    pub fn find_ineffective_inputs(&self) -> Vec<&str> {
        let (mut inputs, mut stride) = (Vec::new(), self.scenarios.len());
        for (input, values) in &self.design.sweeps {
            stride /= values.len();
            let mut pairs = self
                .scenarios
                .chunks(stride * values.len())
                .flat_map(|group| group.iter().zip(&group[stride..]));
            if values.len() > 1 && pairs.all(|(a, b)| a.has_same_measurements(b)) {
                inputs.push(input.as_str());
            }
        }
        inputs
    }
}
