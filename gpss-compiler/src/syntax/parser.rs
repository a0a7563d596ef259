//! The parser's token cursor, and its errors for unexpected tokens.

use super::Word;
use super::classic::{ClassicContext, Field};
use super::lexer::{Kind, Lexer, Token};
use crate::diagnostic::Diagnostics;
use crate::{Code, Diagnostic, DialectPolicy, File, OptionHint, Span};

/// The maximum nesting depth of expressions and PLUS statements.
pub(super) const MAX_NESTING_DEPTH: usize = 200;

pub(super) type Parsed<T> = Result<T, Box<Diagnostic>>;

pub(super) struct Parser<'a, 'd> {
    pub(super) lexer: Lexer<'a>,
    pub(super) token: Token,
    pub(super) previous: Span,
    depth: usize,
    pub(super) has_line_numbers: bool,
    pub(super) policy: DialectPolicy,
    pub(super) file: &'a File,
    /// The state accumulated from the earlier statements of a classic model.
    pub(super) classic_context: &'a mut ClassicContext,
    pub(super) field: Field,
    pub(super) diagnostics: &'a mut Diagnostics<'d>,
}

impl<'a, 'd> Parser<'a, 'd> {
    pub(super) fn new(
        file: &'a File,
        policy: DialectPolicy,
        classic_context: &'a mut ClassicContext,
        diagnostics: &'a mut Diagnostics<'d>,
    ) -> Self {
        let mut lexer = Lexer::new(&file.text, file.start, policy.has_card_syntax);
        lexer.rust_values = &file.rust_values;
        let token = lexer.next_token();
        Self {
            lexer,
            previous: token.span,
            token,
            depth: 0,
            has_line_numbers: false,
            policy,
            file,
            classic_context,
            field: Field::Plain,
            diagnostics,
        }
    }

    /// Continues at `position`, where a statement starts.
    pub(super) fn seek_statement(&mut self, position: usize) {
        self.lexer.rewind(position);
        self.token = self.lexer.next_token();
        self.previous = self.token.span;
    }

    pub(super) fn consume_token(&mut self) -> Token {
        self.previous = self.token.span;
        std::mem::replace(&mut self.token, self.lexer.next_token())
    }

    pub(super) fn peek_next(&self) -> Token {
        self.lexer.clone().next_token()
    }

    /// Enters or leaves PLUS mode, and scans the current token again in that mode.
    pub(super) fn set_in_plus(&mut self, in_plus: bool) {
        self.lexer.in_plus = in_plus;
        self.lexer.rewind(self.previous.end);
        self.token = self.lexer.next_token();
    }

    /// Advances to the end of the current token's line.
    pub(super) fn skip_line(&mut self) {
        if !self.is_at_line_end() {
            // What looks like a string in a comment may run past a form feed or the like.
            if matches!(self.token.kind, Kind::Text(_)) {
                self.lexer.rewind(self.token.span.start);
            }
            self.lexer.skip_line();
            self.consume_token();
        }
    }

    pub(super) fn is_at_line_end(&self) -> bool {
        matches!(self.token.kind, Kind::LineEnd | Kind::End)
    }

    pub(super) fn is_at(&self, symbol: &'static str) -> bool {
        self.token.kind == Kind::Symbol(symbol)
    }

    pub(super) fn try_consume(&mut self, symbol: &'static str) -> bool {
        self.is_at(symbol).then(|| self.consume_token()).is_some()
    }

    pub(super) fn expect_symbol(&mut self, symbol: &'static str) -> Parsed<()> {
        if self.try_consume(symbol) {
            Ok(())
        } else {
            Err(self.build_unexpected_error(&format!("`{symbol}`")))
        }
    }

    pub(super) fn peek_word(&self) -> Option<&str> {
        if let Kind::Word(word) = &self.token.kind { Some(word) } else { None }
    }

    pub(super) fn take_word(&mut self, expected: &str) -> Parsed<Word> {
        let text =
            self.peek_word().ok_or_else(|| self.build_unexpected_error(expected))?.to_owned();
        Ok(Word { text, span: self.consume_token().span })
    }

    pub(super) fn build_nesting_error(span: Span) -> Box<Diagnostic> {
        Code::TooLarge
            .to_diagnostic(span, format!("this is nested more than {MAX_NESTING_DEPTH} deep"))
            .with_help("move parts of it into variables or procedures")
            .into()
    }

    pub(super) fn parse_nested<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        if self.depth >= MAX_NESTING_DEPTH {
            return Err(Self::build_nesting_error(self.token.span));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub(super) fn build_unexpected_error(&self, expected: &str) -> Box<Diagnostic> {
        let span = self.token.span;
        Box::new(match self.token.kind {
            Kind::Invalid(character) => build_character_error(character, span, self.policy),
            Kind::LineEnd | Kind::End => {
                Code::Syntax.to_diagnostic(self.previous, format!("expected {expected} after this"))
            }
            _ => Code::Syntax.to_diagnostic(
                span,
                format!("expected {expected}, found `{}`", self.lexer.get_text(span)),
            ),
        })
    }
}

fn build_character_error(character: char, span: Span, policy: DialectPolicy) -> Diagnostic {
    let encoding = |message| Code::BadEncoding.to_diagnostic(span, message);
    let help = match character {
        '"' => {
            return Code::Syntax
                .to_diagnostic(span, "this string is not closed on its line")
                .with_help("a quote inside a string is written `\"\"`");
        }
        '/' => {
            return Code::Syntax
                .to_diagnostic(span, "this comment is never closed")
                .with_help("end it with `*/`");
        }
        '\u{FFFD}' => {
            return encoding("this is not valid in the encoding that the file was read in").with_help(
                "save the file as UTF-8, or name its encoding, as in `encoding = \"windows-1251\"`",
            ).with_option_hint(OptionHint::Encoding("windows-1251"));
        }
        '\0' => {
            return encoding("the file is not text, or is UTF-16 with no byte order mark")
                .with_help("save it as UTF-8, or set `encoding = \"utf-16le\"`")
                .with_option_hint(OptionHint::Encoding("utf-16le"));
        }
        '‐'..='―' | '−' => "this is a typographic dash; type `-`",
        '“' | '”' | '„' | '«' | '»' => "this is a typographic quote; type `\"`",
        '‘' | '’' | '`' => "this is a typographic quote; type `'`",
        '×' | '·' if policy.has_card_syntax => "multiplication is written `*`",
        '×' | '·' => "multiplication is written `#`",
        '{' => "a Rust expression in braces needs the form `model Name { .. }`; here, use an input",
        '%' => "the remainder is written `@`",
        '±' => "a spread is operand B: `ADVANCE 16,4` is 16 ± 4",
        '\'' => "strings are in double quotes, and only operators such as `'GE'` in single ones",
        _ => "a comment starts with `;`",
    };
    let replacement = match character {
        '‐'..='―' | '−' => Some("-"),
        '×' => Some(if policy.has_card_syntax { "*" } else { "#" }),
        _ => None,
    };
    let error = Code::BadCharacter
        .to_diagnostic(
            span,
            format!(
                "`{}` (U+{:04X}) has no meaning here",
                character.escape_debug(),
                character as u32
            ),
        )
        .with_help(help);
    match replacement {
        Some(replacement) => error.with_fix(span, replacement, true),
        None => error,
    }
}
