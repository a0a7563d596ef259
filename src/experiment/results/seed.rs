//! Seeds in JSON, whose readers often hold a number as an `f64`.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serializer};

/// The highest integer that RFC 8259 calls interoperable.
const MAX_EXACT_INTEGER: u64 = (1 << 53) - 1;

/// Writes a number if an `f64` holds it exactly, and otherwise a decimal string.
pub(super) fn serialize<S: Serializer>(seed: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    if *seed > MAX_EXACT_INTEGER && serializer.is_human_readable() {
        serializer.collect_str(seed)
    } else {
        serializer.serialize_u64(*seed)
    }
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Seed {
        Number(u64),
        Decimal(String),
    }
    if !deserializer.is_human_readable() {
        return u64::deserialize(deserializer);
    }
    match Seed::deserialize(deserializer)? {
        Seed::Number(seed) => Ok(seed),
        Seed::Decimal(digits) => digits.parse().map_err(D::Error::custom),
    }
}
