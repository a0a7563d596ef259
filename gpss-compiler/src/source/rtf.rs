//! The visible body text of an RTF document, by version 1.9.1 of the specification.

use std::collections::HashMap;

use rtf_grimoire::tokenizer::{Token, read_token};

use super::is_line_break;

/// Groups that are not body text, although writers need not mark them with `\*`.
const DESTINATIONS: &str = "aftncn aftnsep aftnsepc annotation atnauthor atnid colortbl filetbl \
    fldinst fonttbl footer footerf footerl footerr footnote ftncn ftnsep ftnsepc header headerf \
    headerl headerr info listoverridetable listtable listtext nonesttables nonshppict object pict \
    pn pntext revtbl shp stylesheet tc template xe";

/// The character properties that affect the text, which `\plain` resets.
#[derive(Clone, Copy, Default)]
struct Formatting {
    /// `None` is the default font.
    font: Option<i32>,
    is_hidden: bool,
    /// A tracked deletion, or the source of a tracked move.
    is_deleted: bool,
}

/// What a group inherits, and its closing brace restores.
#[derive(Clone, Copy, Default)]
struct Group {
    formatting: Formatting,
    is_outside_body: bool,
    /// How many characters repeat a `\u` character for old readers.
    fallback_length: usize,
}

impl Group {
    fn is_visible(self) -> bool {
        !(self.is_outside_body || self.formatting.is_hidden || self.formatting.is_deleted)
    }
}

#[derive(Default)]
struct Reader {
    group: Group,
    outer_groups: Vec<Group>,
    default_font: i32,
    default_code_page: Option<u16>,
    font_code_pages: HashMap<i32, u16>,
    /// How many characters of a fallback are still to be skipped.
    skip_count: usize,
    /// Not yet decoded, since a character may take several escapes.
    bytes: Vec<u8>,
    /// The text so far, in UTF-16.
    units: Vec<u16>,
}

/// Returns the text of the document at the start of `input`, or `None` if it is malformed.
pub(super) fn extract_text(mut input: &[u8]) -> Option<String> {
    let group = Group { fallback_length: 1, ..Group::default() };
    let mut reader = Reader { group, ..Reader::default() };
    loop {
        let token;
        (input, token) = read_token(input).ok()?;
        match token {
            Token::Text(bytes) => reader.push_bytes(&bytes),
            Token::ControlWord { name, arg } if name == "'" => reader.push_bytes(&[arg? as u8]),
            Token::Newline(_) => {}
            token => reader.apply_control(&token)?,
        }
        if reader.outer_groups.is_empty() {
            return Some(String::from_utf16_lossy(&reader.units));
        }
    }
}

impl Reader {
    fn push_bytes(&mut self, bytes: &[u8]) {
        let skipped = self.skip_count.min(bytes.len());
        self.skip_count -= skipped;
        if self.group.is_visible() {
            self.bytes.extend(&bytes[skipped..]);
        }
    }

    fn decode_bytes(&mut self) {
        let font = self.group.formatting.font.unwrap_or(self.default_font);
        let code_page = self.font_code_pages.get(&font).copied().or(self.default_code_page);
        let encoding =
            code_page.and_then(codepage::to_encoding).unwrap_or(encoding_rs::WINDOWS_1252);
        self.units.extend(encoding.decode_without_bom_handling(&self.bytes).0.encode_utf16());
        self.bytes.clear();
    }

    fn push_unit(&mut self, unit: u16) {
        self.units.extend(self.group.is_visible().then_some(unit));
    }

    /// Returns true if `token` is part of the fallback of a `\u` character, where a control word
    /// or symbol counts as one character and a brace ends it.
    fn skip_fallback(&mut self, token: &Token) -> bool {
        let follows_line_break = (self.units.last())
            .is_some_and(|&unit| char::from_u32(unit.into()).is_some_and(is_line_break));
        // Some writers omit the fallback, and the next character or line break must not be lost.
        let ends_fallback = match token {
            Token::StartGroup | Token::EndGroup => true,
            Token::ControlWord { name, .. } if name == "u" => true,
            _ => get_character(token) == Some('\n') && !follows_line_break,
        };
        let is_skipped = self.skip_count > 0 && !ends_fallback;
        self.skip_count = if is_skipped { self.skip_count - 1 } else { 0 };
        is_skipped
    }

    fn apply_control(&mut self, token: &Token) -> Option<()> {
        if !self.bytes.is_empty() {
            self.decode_bytes();
        }
        if self.skip_fallback(token) {
            return Some(());
        }
        match token {
            _ if let Some(character) = get_character(token) => self.push_unit(character as u16),
            Token::StartGroup => self.outer_groups.push(self.group),
            Token::EndGroup => self.group = self.outer_groups.pop()?,
            Token::ControlSymbol('*') => self.group.is_outside_body = true,
            Token::ControlWord { name, arg } => self.apply_word(name, *arg),
            _ => {}
        }
        Some(())
    }

    fn apply_word(&mut self, word: &str, argument: Option<i32>) {
        let formatting = &mut self.group.formatting;
        let font = formatting.font.unwrap_or(self.default_font);
        match (word, argument) {
            ("plain", _) => *formatting = Formatting::default(),
            ("v", _) => formatting.is_hidden = argument != Some(0),
            ("deleted" | "mvf", _) => formatting.is_deleted = argument != Some(0),
            ("f", Some(_)) => formatting.font = argument,
            ("deff", Some(font)) => self.default_font = font,
            ("mac", _) => self.default_code_page = Some(MAC_ROMAN),
            ("ansicpg", Some(page)) => self.default_code_page = u16::try_from(page).ok(),
            ("fcharset", Some(charset)) => {
                self.font_code_pages.extend(get_code_page(charset).map(|page| (font, page)));
            }
            ("cpg", Some(page)) => {
                self.font_code_pages.extend(u16::try_from(page).ok().map(|page| (font, page)));
            }
            ("uc", Some(length)) => self.group.fallback_length = length.try_into().unwrap_or(0),
            ("u", Some(unit)) => {
                self.push_unit(unit as u16);
                self.skip_count = self.group.fallback_length;
            }
            // It is marked with `\*`, and holds the end of a row of a nested table.
            ("nesttableprops", _) => {
                self.group.is_outside_body =
                    self.outer_groups.last().is_some_and(|outer| outer.is_outside_body);
            }
            (_, None) => {
                self.group.is_outside_body |=
                    DESTINATIONS.split(' ').any(|destination| destination == word)
            }
            _ => {}
        }
    }
}

const MAC_ROMAN: u16 = 10000;

/// Returns the Windows code page of a font's `\fcharset`.
fn get_code_page(charset: i32) -> Option<u16> {
    Some(match charset {
        0 => 1252,
        77 => MAC_ROMAN,
        89 => 10007,
        128 => 932,
        129 => 949,
        134 => 936,
        136 => 950,
        161 => 1253,
        162 => 1254,
        163 => 1258,
        177 => 1255,
        178 => 1256,
        186 => 1257,
        204 => 1251,
        222 => 874,
        238 => 1250,
        _ => return None,
    })
}

/// Returns the character that a control word or symbol stands for.
fn get_character(token: &Token) -> Option<char> {
    Some(match token {
        Token::ControlSymbol(symbol @ ('\\' | '{' | '}')) => *symbol,
        Token::ControlSymbol('\n' | '\r') => '\n',
        Token::ControlSymbol('~') => '\u{A0}',
        Token::ControlSymbol('_') => '-',
        Token::ControlWord { name, .. } => match name.as_str() {
            "par" | "line" | "page" | "sect" | "column" | "row" | "nestrow" => '\n',
            "cell" | "nestcell" | "emspace" | "enspace" | "qmspace" => ' ',
            "tab" => '\t',
            "endash" => '–',
            "emdash" => '—',
            "lquote" => '‘',
            "rquote" => '’',
            "ldblquote" => '“',
            "rdblquote" => '”',
            "bullet" => '•',
            _ => return None,
        },
        _ => return None,
    })
}
