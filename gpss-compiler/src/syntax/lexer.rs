//! The lexer. It produces one token at a time, since the meaning of `;` and of a line break depends
//! on the statement.

use crate::Span;
use crate::source::is_line_break;

const SYMBOLS: &[&str] = &[
    "<=", ">=", "<>", "||", "!=", "/=", "+", "-", "#", "*", "/", "\\", "@", "^", "<", ">", "=",
    "&", "|", "~", "(", ")", "[", "]", ",", "$", ":", ";",
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    /// A name or keyword, in upper case.
    Word(String),
    Number {
        value: f64,
        is_integer: bool,
    },
    Text(String),
    /// An operator such as `'GE'`, without its quotes.
    Quoted(String),
    Symbol(&'static str),
    /// A Rust expression in braces.
    RustValue,
    LineEnd,
    End,
    /// A character that starts no token, or the quote or `/*` of something that is not closed.
    Invalid(char),
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) span: Span,
    /// True if a blank or comment precedes the token.
    pub(super) spaced: bool,
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    /// The span position of the text's first byte.
    start: usize,
    position: usize,
    /// Inside a procedure, `;` ends a statement and a line end is a blank.
    pub(super) in_plus: bool,
    has_card_syntax: bool,
    /// As in [`File`](crate::File).
    pub(super) rust_values: &'a [std::ops::Range<usize>],
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

fn is_name_start(character: char) -> bool {
    character == '_' || unicode_ident::is_xid_start(character)
}

fn is_blank(character: char) -> bool {
    !is_line_break(character) && character.is_whitespace()
        || matches!(character, '\u{FEFF}' | '\u{200B}' | '\u{AD}')
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str, start: usize, has_card_syntax: bool) -> Self {
        Self { text, start, position: 0, in_plus: false, has_card_syntax, rust_values: &[] }
    }

    pub(super) fn rewind(&mut self, position: usize) {
        self.position = position - self.start;
    }

    pub(super) fn get_text(&self, span: Span) -> &'a str {
        &self.text[span.start - self.start..span.end - self.start]
    }

    /// Returns true if the character directly after `span` is one of `characters`.
    pub(super) fn is_followed_by(&self, span: Span, characters: &[char]) -> bool {
        self.text[span.end - self.start..].starts_with(characters)
    }

    /// Returns the next run of characters that are not blank, if it is on this line.
    pub(super) fn peek_field(&self) -> &'a str {
        self.get_remaining()
            .trim_start_matches([' ', '\t'])
            .split(char::is_whitespace)
            .next()
            .unwrap_or_default()
    }

    /// Returns true if a line starts with `word`, as it does if that is a label.
    pub(super) fn has_line_starting_with(&self, word: &str) -> bool {
        let mut first_words = self.text.lines().filter_map(|line| line.split_whitespace().next());
        first_words.any(|first| first.trim_end_matches(':').to_uppercase() == word)
    }

    fn get_remaining(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn take_while(&mut self, predicate: impl Fn(char) -> bool) -> &'a str {
        let rest = self.get_remaining();
        let taken = &rest[..rest.find(|character| !predicate(character)).unwrap_or(rest.len())];
        self.position += taken.len();
        taken
    }

    pub(super) fn skip_line(&mut self) {
        self.take_while(|character| !is_line_break(character));
    }

    /// Skips one line break. A form feed or the like before a `\n` is part of that break.
    fn skip_line_break(&mut self) {
        self.take_while(|character| character != '\n' && is_line_break(character));
        self.position += usize::from(self.get_remaining().starts_with('\n'));
    }

    /// Consumes and returns the rest of the line, with its line break.
    pub(super) fn take_line(&mut self) -> Option<&'a str> {
        let start = self.position;
        self.skip_line();
        self.skip_line_break();
        Some(&self.text[start..self.position]).filter(|line| !line.is_empty())
    }

    /// Consumes and returns the next line of a picture. As in a string, only `\n` ends it.
    pub(super) fn take_picture_line(&mut self) -> Option<&'a str> {
        let line = (!self.get_remaining().is_empty())
            .then(|| self.take_while(|character| character != '\n'))?;
        self.skip_line_break();
        Some(line)
    }

    /// Returns the column of `position`, from 1, with a tab stop every 8 columns.
    pub(super) fn get_column(&self, position: usize) -> usize {
        let line =
            self.text[..position - self.start].rsplit(is_line_break).next().unwrap_or_default();
        1 + line.chars().fold(
            0,
            |column, character| if character == '\t' { (column | 7) + 1 } else { column + 1 },
        )
    }

    /// Skips GPSS/H's continuation mark: a `_` and a blank continue the operands on the next line.
    fn skip_continuation(&mut self) {
        while self.has_card_syntax
            && self
                .get_remaining()
                .strip_prefix('_')
                .is_some_and(|rest| rest.starts_with(char::is_whitespace))
        {
            self.take_line();
            self.take_while(|character| character != '\n' && is_line_break(character));
            self.take_while(is_blank);
        }
    }

    fn follows_value(&self) -> bool {
        self.text[..self.position].ends_with(|character: char| {
            character.is_alphanumeric() || matches!(character, ')' | '.')
        })
    }

    /// Skips blanks and comments. Returns true if the next token is the `/*` of an unclosed
    /// comment.
    fn skip_blanks(&mut self) -> bool {
        loop {
            let in_plus = self.in_plus;
            self.take_while(|character| is_blank(character) || in_plus && is_line_break(character));
            let rest = self.get_remaining();
            if rest.starts_with("//") && !self.is_doubled_division()
                || !self.in_plus && rest.starts_with(';')
            {
                self.skip_line();
            } else if rest.starts_with("/*")
                && !self.has_card_syntax
                && !self.is_division_by_parameter()
            {
                let Some(length) = rest[2..].find("*/") else { return true };
                self.position += length + 4;
            } else {
                return false;
            }
        }
    }

    /// Returns true if the `//` is between two values, as in `7//2`, and so is no comment.
    fn is_doubled_division(&self) -> bool {
        self.follows_value()
            && self.get_remaining()[2..]
                .starts_with(|character| is_digit(character) || character == '(')
    }

    /// Returns true if the `/*` is a division by a parameter, as in `A/*1`.
    fn is_division_by_parameter(&self) -> bool {
        let rest = &self.get_remaining()[2..];
        // No expression contains `*/`.
        let is_closed = || {
            rest.split(['/', '\n'])
                .next()
                .is_some_and(|text| text.ends_with('*') && rest[text.len()..].starts_with('/'))
        };
        self.follows_value() && rest.starts_with(char::is_alphanumeric) && !is_closed()
    }

    pub(super) fn next_token(&mut self) -> Token {
        self.skip_continuation();
        let before = self.position;
        let unclosed = self.skip_blanks();
        let start = self.position;
        let kind = if unclosed { self.scan_invalid('/') } else { self.scan_token() };
        let token = Token {
            kind,
            span: Span::new(self.start + start, self.start + self.position),
            spaced: start > before,
        };
        if unclosed {
            self.position = self.text.len();
        }
        token
    }

    fn scan_token(&mut self) -> Kind {
        let rest = self.get_remaining();
        match rest.chars().next() {
            None => Kind::End,
            Some(first) if is_line_break(first) => {
                self.skip_line_break();
                Kind::LineEnd
            }
            Some('"') => self.scan_string('"'),
            Some('\'')
                if self.has_card_syntax && !self.follows_value() && !rest.starts_with("'NOT'") =>
            {
                self.scan_string('\'')
            }
            Some('&')
                if self.has_card_syntax && rest[1..].starts_with(unicode_ident::is_xid_start) =>
            {
                self.position += 1;
                Kind::Word(format!(
                    "&{}",
                    self.take_while(unicode_ident::is_xid_continue).to_uppercase()
                ))
            }
            Some('\'') => self.scan_quoted_operator(),
            Some('0'..='9') => self.scan_number(),
            Some('.') if rest[1..].starts_with(|character: char| character.is_ascii_digit()) => {
                self.scan_number()
            }
            Some(first) if is_name_start(first) => self.scan_word(),
            Some('{') => {
                match self.rust_values.binary_search_by_key(&self.position, |range| range.start) {
                    Ok(index) => {
                        self.position = self.rust_values[index].end;
                        Kind::RustValue
                    }
                    Err(_) => self.scan_invalid('{'),
                }
            }
            Some(other) => match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
                Some(symbol) => {
                    self.position += symbol.len();
                    Kind::Symbol(symbol)
                }
                None => self.scan_invalid(other),
            },
        }
    }

    fn scan_invalid(&mut self, character: char) -> Kind {
        self.position += character.len_utf8();
        Kind::Invalid(character)
    }

    /// Scans a name, which may be qualified by instances, as in `Paint.Line`.
    fn scan_word(&mut self) -> Kind {
        let start = self.position;
        self.take_while(unicode_ident::is_xid_continue);
        while !self.has_card_syntax
            && self
                .get_remaining()
                .strip_prefix('.')
                .is_some_and(|rest| rest.starts_with(is_name_start))
        {
            self.position += 1;
            self.take_while(unicode_ident::is_xid_continue);
        }
        Kind::Word(self.text[start..self.position].to_uppercase())
    }

    /// Skips digits, and each `_` between two of them.
    fn skip_digits(&mut self) {
        while !self.take_while(is_digit).is_empty()
            && self.get_remaining().strip_prefix('_').is_some_and(|rest| rest.starts_with(is_digit))
        {
            self.position += 1;
        }
    }

    fn scan_number(&mut self) -> Kind {
        let start = self.position;
        self.skip_digits();
        let integer_end = self.position;
        if self.get_remaining().starts_with('.') {
            self.position += 1;
            self.skip_digits();
        }
        let exponent = self
            .get_remaining()
            .strip_prefix(['e', 'E'])
            .map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest));
        if let Some(digits) = exponent.filter(|digits| digits.starts_with(is_digit)) {
            self.position = self.text.len() - digits.len();
            self.take_while(is_digit);
        }
        let value = self.text[start..self.position].replace('_', "").parse();
        Kind::Number {
            value: value.unwrap_or(f64::INFINITY),
            is_integer: self.position == integer_end,
        }
    }

    fn scan_string(&mut self, quote: char) -> Kind {
        let (start, mut text) = (self.position, String::new());
        loop {
            self.position += 1;
            text.push_str(self.take_while(|character| character != quote && character != '\n'));
            if !self.get_remaining().starts_with(quote) {
                self.position = start;
                return self.scan_invalid(quote);
            }
            self.position += 1;
            if !self.get_remaining().starts_with(quote) {
                return if text.contains('\u{FFFD}') {
                    Kind::Invalid('\u{FFFD}')
                } else {
                    Kind::Text(text)
                };
            }
            text.push(quote);
        }
    }

    fn scan_quoted_operator(&mut self) -> Kind {
        let letters = self.get_remaining()[1..].bytes().take_while(u8::is_ascii_alphabetic).count();
        if letters == 0 || !self.get_remaining()[1 + letters..].starts_with('\'') {
            return self.scan_invalid('\'');
        }
        let word = self.get_remaining()[1..=letters].to_uppercase();
        self.position += letters + 2;
        Kind::Quoted(word)
    }
}
