//! The stored form of a model's state.
//!
//! | Bytes | Content |
//! |---|---|
//! | 8 | `GPSSSNAP` |
//! | 4 | The format version, little-endian |
//! | 8 | The 64-bit FNV-1a hash of the remaining bytes, little-endian |
//! | 8 | The hash of the model's statements, little-endian |
//! | The rest | The position in the commands, the simulation and, from version 2, the sketches, in the `postcard` wire format |

use core::fmt;
use core::hash::Hasher;
use std::string::String;
use std::vec::Vec;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::control::Engine;
use crate::control::driver::{CommandProgress, SavedProgress};
use crate::execution::{LoadError, Program, SavedSimulation, SavedStatistics};
use crate::interface::{DataStreams, EventSubject};
use crate::results::{Error, Inspect};

const VERSION: u32 = 2;

/// The state of a model, from `save_snapshot`, which `load_snapshot` can restore in any process.
///
/// It does not depend on the platform or on the model's options. It serializes as bytes, or as a
/// Base64 string in a text format. `gpss run` reads and writes the [bytes](Self::as_bytes) alone.
///
/// # Examples
///
/// ```
/// gpss::gpss! {
///     model Shop {
///         GENERATE 10,5
///         ADVANCE 25,5
///         TERMINATE 1
///     }
/// }
///
/// let mut shop = Shop::seeded(1);
/// shop.run_until(100.0)?;
/// let bytes = shop.save_snapshot()?.into_bytes();
///
/// let mut restored = Shop::seeded(0);
/// restored.load_snapshot(&gpss::Snapshot::from_bytes(bytes))?;
/// shop.start(10)?;
/// restored.start(10)?;
/// assert_eq!(restored.clock(), shop.clock());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Snapshot(Vec<u8>);

impl Snapshot {
    /// The bytes with which every snapshot begins.
    pub const SIGNATURE: &[u8] = b"GPSSSNAP";

    /// Wraps `bytes`, which are checked when the snapshot is loaded.
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }

    /// Returns the bytes to store.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Converts the snapshot to the bytes to store.
    pub fn into_bytes(self) -> Vec<u8> {
        self.0
    }

    fn from_content(content: &[u8]) -> Self {
        Self(
            [Self::SIGNATURE, &VERSION.to_le_bytes(), &compute_checksum(content), content].concat(),
        )
    }

    /// Returns the format version, and the bytes after the checksum.
    fn verify_content(&self) -> Result<(u32, &[u8]), SnapshotError> {
        let rest = self.0.strip_prefix(Self::SIGNATURE).ok_or(SnapshotError::NotASnapshot)?;
        let (&version, rest) = rest.split_first_chunk().ok_or(SnapshotError::Corrupt)?;
        match (u32::from_le_bytes(version), rest.split_first_chunk()) {
            (version @ 1..=VERSION, Some((&checksum, content)))
                if checksum == compute_checksum(content) =>
            {
                Ok((version, content))
            }
            (1..=VERSION, _) => Err(SnapshotError::Corrupt),
            (version, _) => Err(SnapshotError::UnknownVersion(version)),
        }
    }
}

fn compute_checksum(content: &[u8]) -> [u8; 8] {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(content);
    hasher.finish().to_le_bytes()
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("byte_count", &self.0.len()).finish_non_exhaustive()
    }
}

impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serializer.serialize_str(&BASE64.encode(&self.0)),
            false => serializer.serialize_bytes(&self.0),
        }
    }
}

struct SnapshotVisitor;

impl de::Visitor<'_> for SnapshotVisitor {
    type Value = Snapshot;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a snapshot, as bytes or a Base64 string")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Snapshot, E> {
        BASE64.decode(text).map(Snapshot).map_err(|_| E::custom(SnapshotError::Corrupt))
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Snapshot, E> {
        Ok(Snapshot(bytes.to_vec()))
    }
}

impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.is_human_readable() {
            true => deserializer.deserialize_string(SnapshotVisitor),
            false => deserializer.deserialize_byte_buf(SnapshotVisitor),
        }
    }
}

/// The reason why a [`Snapshot`] cannot be saved or loaded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The model has failed with this error, so its state may be incomplete.
    FailedModel(std::boxed::Box<Error>),
    /// A data stream is open, and a snapshot cannot hold the state of a file.
    OpenStream {
        /// The stream's number, or `None` for the file of a PUTPIC.
        number: Option<u32>,
        /// The name of its file, which is empty for a stream in memory.
        file_name: String,
    },
    /// The generator has a custom random engine, whose state cannot be read.
    CustomEngine,
    /// The bytes do not begin as a snapshot does.
    NotASnapshot,
    /// The snapshot has this format version, which is of a later release.
    UnknownVersion(u32),
    /// The snapshot is truncated, or has been edited.
    Corrupt,
    /// The snapshot has a valid checksum, but no run of the model can produce this part of it.
    Inconsistent(&'static str),
    /// The snapshot is of a model with other statements, inputs or Rust values.
    OtherModel,
    /// The snapshot was saved with another generator.
    OtherGenerator,
    /// The snapshot has more transactions or entities than the model can hold.
    Capacity,
}

impl fmt::Display for SnapshotError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::FailedModel(error) => return write!(f, "a model that has failed cannot be saved: {error}"),
            Self::OpenStream { number: Some(number), file_name } => {
                let name = if file_name.is_empty() { "in memory" } else { file_name };
                return write!(f, "data stream {number} ({name}) is open: CLOSE it before saving a snapshot");
            }
            Self::OpenStream { number: None, file_name } => {
                return write!(f, "the output file {file_name} is open, so no snapshot can be saved");
            }
            Self::UnknownVersion(version) => {
                return write!(f, "the snapshot has format version {version}, and this release reads up to {VERSION}");
            }
            Self::Inconsistent(part) => return write!(f, "the snapshot has been edited: {part} is invalid"),
            Self::CustomEngine => "a model with a custom random engine cannot be saved",
            Self::NotASnapshot => "the data is not a snapshot",
            Self::Corrupt => "the snapshot is truncated or has been edited",
            Self::OtherModel => "the snapshot is of another model: the statements, inputs or Rust values differ",
            Self::OtherGenerator => "the snapshot was saved with another generator: load it in the same mode",
            Self::Capacity => "the snapshot exceeds the model's `capacity` or `entities`",
        })
    }
}

impl core::error::Error for SnapshotError {}

impl From<LoadError> for SnapshotError {
    fn from(error: LoadError) -> Self {
        match error {
            LoadError::OtherConstant => Self::OtherModel,
            LoadError::OtherGenerator => Self::OtherGenerator,
            LoadError::Capacity => Self::Capacity,
            LoadError::Inconsistent(part) => Self::Inconsistent(part),
        }
    }
}

impl<P: Program> Engine<P> {
    pub(super) fn save_snapshot(&self) -> Result<Snapshot, SnapshotError> {
        if let Some(error) = self.progress.get_fatal_error() {
            return Err(SnapshotError::FailedModel(error.into()));
        }
        if let Some((number, name)) = self.sim.data_streams.find_open_stream() {
            return Err(SnapshotError::OpenStream { number, file_name: name.into() });
        }
        let saved = (
            self.progress.save_state(),
            self.sim.save_state().ok_or(SnapshotError::CustomEngine)?,
            self.sim.save_statistics(),
        );
        let statement_hash = self.program.get_metadata().get_statement_hash().to_le_bytes();
        let content = postcard::to_extend(&saved, statement_hash.to_vec())
            .map_err(|_| SnapshotError::Capacity)?;
        Ok(Snapshot::from_content(&content))
    }

    pub(super) fn load_snapshot(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        let metadata = self.program.get_metadata();
        let (version, content) = snapshot.verify_content()?;
        let content = content.strip_prefix(&metadata.get_statement_hash().to_le_bytes());
        let ((progress, simulation), rest): ((SavedProgress, SavedSimulation), _) =
            postcard::take_from_bytes(content.ok_or(SnapshotError::OtherModel)?)
                .map_err(|_| SnapshotError::Corrupt)?;
        let statistics = match version {
            1 => SavedStatistics::default(),
            _ => postcard::from_bytes(rest).map_err(|_| SnapshotError::Corrupt)?,
        };
        if progress.cursor > metadata.get_commands().len() {
            return Err(SnapshotError::Inconsistent("the position in the commands"));
        }
        self.sim.load_state(metadata, &simulation, &statistics)?;
        self.progress = CommandProgress::from_saved(progress, &self.get_state());
        self.sim.notify_host(0, EventSubject::Clear);
        Ok(())
    }
}
