//! Identifies a model by its statements, so that a snapshot survives a change of layout or comments.
//!
//! Stored snapshots contain this hash, so the text that it is computed from must never change.

use std::hash::Hasher;

use fnv::FnvHasher;

use super::lexer::{Kind, Lexer};
use super::{Expression, Plus, Syntax};
use crate::{Options, Sources, Span};

struct Fingerprint<'a> {
    hasher: FnvHasher,
    sources: &'a Sources,
    has_card_syntax: bool,
}

impl Fingerprint<'_> {
    fn add_text(&mut self, text: &str) {
        self.hasher.write(text.as_bytes());
        self.hasher.write(b"\n");
    }

    /// Adds the tokens in `span`. The case of a word and the spelling of a number have no effect.
    fn add_tokens(&mut self, span: Span) {
        let text = self.sources.get_text(span);
        let mut lexer = Lexer::new(text, 0, self.has_card_syntax);
        loop {
            let token = lexer.next_token();
            match token.kind {
                Kind::End => return self.add_text(""),
                Kind::LineEnd => {}
                Kind::Word(word) | Kind::Quoted(word) => self.add_text(&word),
                Kind::Number { value, .. } => self.hasher.write(&value.to_le_bytes()),
                _ => self.add_text(lexer.get_text(token.span)),
            }
        }
    }

    fn add_expressions<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expression>) {
        expressions.into_iter().for_each(|expression| self.add_tokens(expression.span));
    }

    /// Adds the index of each operand that a blank delimits, which the tokens do not show.
    fn add_blank_delimiters(&mut self, operands: &[Option<Expression>]) {
        let present = operands
            .iter()
            .enumerate()
            .filter_map(|(index, operand)| Some((index, operand.as_ref()?.span)));
        for ((previous_index, previous), (index, span)) in present.clone().zip(present.skip(1)) {
            let gap = self.sources.get_text(Span::new(previous.end, span.start.max(previous.end)));
            if gap.matches(',').count() < index - previous_index {
                self.add_text(&index.to_string());
            }
        }
    }

    fn add_plus(&mut self, statement: &Plus) {
        let (verb, expressions, children): (_, Vec<_>, Vec<_>) = match statement {
            Plus::Sequence(statements) => ("BEGIN", Vec::new(), statements.iter().collect()),
            Plus::Temporary(names) => {
                names.iter().for_each(|(name, _)| self.add_text(&name.text));
                ("TEMPORARY", names.iter().flat_map(|(_, sizes)| sizes).collect(), Vec::new())
            }
            Plus::Assign(target, value) => ("=", vec![target, value], Vec::new()),
            Plus::Call(call) => ("()", vec![call], Vec::new()),
            Plus::If(condition, body, otherwise) => {
                ("IF", vec![condition], [&**body].into_iter().chain(otherwise.as_deref()).collect())
            }
            Plus::While(condition, body) => ("WHILE", vec![condition], vec![&**body]),
            Plus::Label(label) => return self.add_text(&format!("{}:", label.text)),
            Plus::Goto(label) => return self.add_text(&format!("GOTO {}", label.text)),
            Plus::Return(value) => ("RETURN", value.iter().collect(), Vec::new()),
        };
        self.add_text(verb);
        self.add_expressions(expressions);
        children.into_iter().for_each(|child| self.add_plus(child));
        self.add_text(";");
    }
}

/// Returns a hash of the dialect, the interface, and the statements after any override.
pub(crate) fn hash_statements(syntax: &Syntax, sources: &Sources, options: &Options) -> u64 {
    let has_card_syntax = options.get_policy().has_card_syntax;
    let mut fingerprint = Fingerprint { hasher: FnvHasher::default(), sources, has_card_syntax };
    fingerprint.hasher.write_u8(options.dialect.unwrap_or_default() as u8);
    syntax.declared.iter().for_each(|name| fingerprint.add_text(&name.text));
    sources.get_instances().iter().for_each(|instance| fingerprint.add_tokens(instance.span));
    for statement in &syntax.statements {
        fingerprint.add_text(statement.label.as_ref().map_or("", |label| &label.text));
        fingerprint.add_tokens(statement.verb_span.extend_to(statement.span));
        if options.world_delimiters {
            fingerprint.add_blank_delimiters(&statement.operands);
        }
        fingerprint.add_expressions(statement.points.iter().map(|(_, y)| y));
        fingerprint.add_expressions(statement.points.iter().map(|(x, _)| x));
    }
    for procedure in &syntax.procedures {
        let names = [&procedure.name].into_iter().chain(&procedure.parameters);
        names.for_each(|name| fingerprint.add_text(&name.text));
        procedure.body.iter().for_each(|body| fingerprint.add_plus(body));
    }
    fingerprint.hasher.finish()
}
