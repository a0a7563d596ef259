//! Generates the model of a profile and a seed.

use std::collections::BTreeSet;

use gpss_compiler::{HostValue, Interface, Options, Overrides, Role};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::grammar::Expander;
use super::profile::Profile;

/// The placeholder for the blocks that initialize a new transaction's parameters.
const SETUP: &str = "SETUP\n";
const INSTANT_STEPS: u64 = 20_000;

pub(crate) struct RandomModel {
    pub(crate) profile: Profile,
    pub(crate) seed: u64,
    pub(crate) text: String,
    /// True if it comes from a grammar of networks, whose times are about 100 times longer.
    pub(crate) is_network: bool,
    capacity: Option<u32>,
    inline: bool,
}

impl RandomModel {
    pub(crate) fn new(profile: Profile, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let features = choose_features(profile, seed, &mut random);
        // With no capacity, a model that splits without bound would create a million transactions.
        let is_capped = features.contains("faults") || random.random_bool(0.3);
        let capacity = is_capped.then(|| *[20, 100, 200, 400].choose(&mut random).unwrap());
        // More transactions with string parameters can exceed the size limit of an inline model.
        let inline = is_capped && random.random_bool(0.3) && capacity <= Some(100);
        let text = generate_text(profile, Expander::new(profile.get_grammar(), random, features));
        Self { profile, seed, text, is_network: false, capacity, inline }
    }

    /// Wraps a GPSS World model that does not come from a grammar.
    pub(crate) fn from_text(seed: u64, text: String) -> Self {
        Self {
            profile: Profile::World,
            seed,
            text,
            is_network: false,
            capacity: None,
            inline: false,
        }
    }

    /// Wraps the network `text`, which is in the dialect of `profile`.
    pub(crate) fn with_capacity(profile: Profile, seed: u64, text: String, capacity: u32) -> Self {
        Self { profile, seed, text, is_network: true, capacity: Some(capacity), inline: false }
    }

    pub(crate) fn format_title(&self) -> String {
        format!("Model{}", self.seed)
    }

    /// Returns the elements of the array input `Samples`, if the model reads it.
    pub(crate) fn find_samples(&self) -> Option<[f64; 3]> {
        self.text.contains("Samples").then_some([2.0, 0.0, 4.5])
    }

    pub(crate) fn to_options(&self) -> Options {
        let arrays = Vec::from_iter(
            self.find_samples().map(|samples| ("samples".to_owned(), samples.to_vec())),
        );
        let values = arrays
            .iter()
            .map(|(name, _)| HostValue { name: name.clone(), role: Role::Array })
            .collect();
        Options {
            title: self.format_title(),
            dialect: Some(self.profile.get_dialect().parse().unwrap()),
            lenient: true,
            capacity: self.capacity,
            instant_steps: Some(INSTANT_STEPS),
            inline: self.inline,
            interface: Interface { values, ..Interface::default() },
            overrides: Overrides { arrays, ..Overrides::default() },
            ..Options::default()
        }
    }

    /// Returns the macro attribute that is equivalent to `to_options`.
    pub(crate) fn format_attribute(&self) -> String {
        let dialect = self.profile.get_dialect();
        let capacity = self.capacity.map_or(String::new(), |count| format!(", capacity = {count}"));
        let inline = if self.inline { ", inline" } else { "" };
        format!(
            "#[gpss(lenient, dialect = {dialect:?}, instant_steps = {INSTANT_STEPS}{capacity}{inline})]"
        )
    }
}

impl std::fmt::Display for RandomModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { profile, seed, text, .. } = self;
        write!(f, "{profile:?}, seed {seed}\n{}\n{text}", self.format_attribute())
    }
}

/// Chooses only a few features, because the compiler optimizes for those that a model lacks.
fn choose_features(
    profile: Profile,
    seed: u64,
    random: &mut Xoshiro256PlusPlus,
) -> BTreeSet<&'static str> {
    let candidates = profile.list_features();
    // Round-robin choice of the first one lets a short run cover them all.
    let first = candidates[(seed % candidates.len() as u64) as usize];
    let mut features = BTreeSet::from([first, profile.get_dialect()]);
    for _ in 0..random.random_range(0..6) {
        features.extend(candidates.choose(random));
    }
    for frequent in ["facilities", "priorities", "computed", "waits", "snas"] {
        features.extend(random.random_bool(0.25).then_some(frequent));
    }
    features.retain(|feature| candidates.contains(feature) || *feature == profile.get_dialect());
    features
}

fn generate_text(profile: Profile, mut expander: Expander) -> String {
    let grammar = profile.get_grammar();
    let mut text = expander.expand_root("segments") + "\n";
    let control = expander.expand_root("control") + "\n";
    let mut undefined = grammar.list_defined_names();
    loop {
        text += &std::mem::take(&mut expander.detached_lines);
        let words = [&text, &control].into_iter().flat_map(|part| part.split(is_separator));
        let Some(name) = words.filter_map(|word| undefined.get(word).copied()).next() else {
            break;
        };
        undefined.remove(name);
        // A definition goes above its first use, because one command may depend on another.
        text = expander.expand_root(name) + "\n" + &text;
    }
    let initializers: Vec<_> = (grammar.initializers.iter())
        .filter(|(operands, _)| operands.iter().any(|operand| text.contains(operand)))
        .collect();
    let mut output = String::new();
    for line in text.split_inclusive('\n').filter(|line| *line != "\n") {
        if line == SETUP {
            output
                .extend(initializers.iter().map(|(_, symbol)| expander.expand_root(symbol) + "\n"));
        } else if !profile.omits_line(line.trim_end()) {
            output += line;
        }
    }
    output + &control
}

fn is_separator(character: char) -> bool {
    !character.is_alphanumeric() && character != '_'
}
