//! The mnemonics of the SNAs.

use std::collections::HashMap;
use std::sync::LazyLock;

use gpss_runtime::{BlockSna, Kind, Sna, SystemSna};

/// The class of an SNA that takes an entity or block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Entity(Sna),
    Block(BlockSna),
    Parameter,
    TimeSince,
    Savevalue,
    Matrix,
    Function,
    Variable,
    BooleanVariable,
    Random,
}

impl Class {
    pub(crate) fn get_mnemonics() -> &'static HashMap<&'static str, Self> {
        static CLASSES: LazyLock<HashMap<&'static str, Class>> = LazyLock::new(|| {
            let others = [
                ("N", Class::Block(BlockSna::N)),
                ("W", Class::Block(BlockSna::W)),
                ("MB", Class::Block(BlockSna::Mb)),
                ("P", Class::Parameter),
                ("MP", Class::TimeSince),
                ("X", Class::Savevalue),
                ("MX", Class::Matrix),
                ("FN", Class::Function),
                ("V", Class::Variable),
                ("BV", Class::BooleanVariable),
                ("RN", Class::Random),
            ];
            let entities =
                Sna::ALL.iter().filter_map(|&sna| Some((get_mnemonic(sna)?, Class::Entity(sna))));
            entities.chain(others).collect()
        });
        &CLASSES
    }

    /// Returns the kind of entity that the SNA reads, or `None` if it reads a block.
    pub(crate) fn get_kind(self) -> Option<Kind> {
        Some(match self {
            Self::Entity(sna) => sna.get_entity_kind(),
            Self::Block(_) => return None,
            Self::Parameter | Self::TimeSince => Kind::Parameter,
            Self::Savevalue => Kind::Savevalue,
            Self::Matrix => Kind::Matrix,
            Self::Function => Kind::Function,
            Self::Variable | Self::BooleanVariable => Kind::Variable,
            Self::Random => Kind::Stream,
        })
    }

    pub(crate) fn from_mnemonic(letters: &str) -> Option<Self> {
        Self::get_mnemonics().get(letters).copied()
    }

    /// Parses an SNA such as `Q3` into its class and number.
    pub(crate) fn parse_numbered(word: &str) -> Option<(Self, f64)> {
        let letters = word.trim_end_matches(|character: char| character.is_ascii_digit());
        Some((Self::from_mnemonic(letters)?, word[letters.len()..].parse().ok()?))
    }
}

pub(crate) fn parse_system_sna(word: &str) -> Option<SystemSna> {
    Some(match word {
        "A1" => SystemSna::A1,
        "AC1" => SystemSna::Ac1,
        "C1" => SystemSna::C1,
        "M1" => SystemSna::M1,
        "PR" => SystemSna::Pr,
        "TG1" => SystemSna::Tg1,
        "XN1" => SystemSna::Xn1,
        "Z1" => SystemSna::Z1,
        _ => return None,
    })
}

/// Returns the mnemonic of `sna`, or `None` if only a library procedure reads it.
const fn get_mnemonic(sna: Sna) -> Option<&'static str> {
    Some(match sna {
        Sna::F => "F",
        Sna::Fc => "FC",
        Sna::Fi => "FI",
        Sna::Fv => "FV",
        Sna::Fr => "FR",
        Sna::Ft => "FT",
        Sna::Q => "Q",
        Sna::Qa => "QA",
        Sna::Qc => "QC",
        Sna::Qm => "QM",
        Sna::Qz => "QZ",
        Sna::Qt => "QT",
        Sna::Qx => "QX",
        Sna::S => "S",
        Sna::R => "R",
        Sna::Sa => "SA",
        Sna::Sc => "SC",
        Sna::Sm => "SM",
        Sna::Sr => "SR",
        Sna::St => "ST",
        Sna::Se => "SE",
        Sna::Sf => "SF",
        Sna::Sv => "SV",
        Sna::Ch => "CH",
        Sna::Ca => "CA",
        Sna::Cc => "CC",
        Sna::Cm => "CM",
        Sna::Ct => "CT",
        Sna::Tb => "TB",
        Sna::Tc => "TC",
        Sna::Td => "TD",
        Sna::Ls => "LS",
        Sna::Gn => "GN",
        Sna::Gt => "GT",
        Sna::MeanWait | Sna::WeightedMean => return None,
    })
}

/// Returns true if `word` parses as an SNA under `policy`, and so cannot be a name.
pub(crate) fn is_sna(word: &str, policy: crate::DialectPolicy) -> bool {
    match policy.has_classic_snas {
        true => super::classic::is_sna(word),
        false => parse_system_sna(word).is_some() || Class::parse_numbered(word).is_some(),
    }
}
