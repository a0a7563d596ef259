//! Parses a line of input.

use gpss_runtime::Kind;

/// The words that are completed, besides the model's names.
pub(crate) const KEYWORDS: &str = "BACK BLOCKED BLOCKS CEC CLEAR CONTINUE EXIT FEC HELP INITIAL LIST REPORT RESET SHOW START STEP STOP STOPS WATCH WHY";

pub(crate) const HELP: &str = "\
CONTINUE             run the model's own commands, or resume the run
START n              run until the termination count falls from n to 0
STEP [n]             run n block entries
BACK [n]             undo n block entries
STOP [xn],[block]    stop before a transaction attempts a block; either may be omitted
STOP AT time         stop after the events up to a time
WATCH condition      stop when the condition becomes true
STOP [xn],[block],OFF  STOP AT OFF  WATCH OFF    remove those stops
SHOW expression      print a value
WHY [xn]             explain what a transaction waits for
LIST [xn]            list the transactions, or one
LIST CEC|FEC|BLOCKED list those that are ready, scheduled or waiting
LIST name            list an entity or a block; for a number, as in LIST FACILITY 2
LIST BLOCKS|STOPS    list the blocks, or the stops
REPORT               print the standard report
EXIT                 leave the debugger
Any other line is executed as a GPSS command, such as `INITIAL X$Stock,5`.";

#[derive(Debug)]
pub(crate) enum Command<'a> {
    NoOp,
    Exit,
    Help,
    Report,
    Continue,
    Step(u64),
    Back(u64),
    /// `block` is a label or a number.
    Stop {
        transaction: Option<u64>,
        block: Option<&'a str>,
        is_on: bool,
    },
    /// `None` removes every such stop, here and in `Watch`.
    StopAt(Option<f64>),
    Watch(Option<&'a str>),
    Show(&'a str),
    Why(Option<u64>),
    List(Listing<'a>),
    /// A GPSS statement.
    Statement(&'a str),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Listing<'a> {
    Transactions,
    Transaction(u64),
    CurrentEvents,
    FutureEvents,
    Blocked,
    Blocks,
    Stops,
    /// Every entity and block that has this name.
    Named(&'a str),
    Entity(Kind, &'a str),
    Block(&'a str),
}

/// Splits `text` after its first word, which it converts to upper case.
fn split_word(text: &str) -> (String, &str) {
    let (word, rest) = text.split_at(
        text.find(|character: char| character.is_whitespace() || ",;(".contains(character))
            .unwrap_or(text.len()),
    );
    (word.to_uppercase(), rest.trim())
}

fn parse_count(text: &str, description: &str) -> Result<Option<u64>, String> {
    match text.replace('_', "").parse() {
        _ if text.is_empty() => Ok(None),
        Ok(count @ 1..) => Ok(Some(count)),
        _ => {
            Err(format!("expected {description}, which is a positive integer, and found `{text}`"))
        }
    }
}

fn parse_transaction(text: &str) -> Result<Option<u64>, String> {
    parse_count(text, "a transaction number")
}

fn parse_stop(operands: &str) -> Result<Command<'_>, String> {
    if let (word, time) = split_word(operands)
        && word == "AT"
    {
        return match time.parse::<f64>() {
            _ if time.eq_ignore_ascii_case("OFF") => Ok(Command::StopAt(None)),
            Ok(time @ 0.0..=f64::MAX) => Ok(Command::StopAt(Some(time))),
            _ => Err(format!("expected a time or OFF after STOP AT, and found `{time}`")),
        };
    }
    let mut fields = operands.splitn(3, ',').map(str::trim);
    let [transaction, block, switch] = [(); 3].map(|()| fields.next().unwrap_or_default());
    let is_on = match &*switch.to_uppercase() {
        "" | "ON" => true,
        "OFF" => false,
        _ => return Err(format!("expected ON or OFF as operand C of STOP, and found `{switch}`")),
    };
    let transaction = parse_transaction(transaction)
        .map_err(|message| format!("{message}; for a block, write `STOP ,{transaction}`"))?;
    Ok(Command::Stop { transaction, block: Some(block).filter(|block| !block.is_empty()), is_on })
}

fn parse_listing(operands: &str) -> Result<Listing<'_>, String> {
    let Some((noun, label)) = operands.rsplit_once(char::is_whitespace) else {
        return Ok(match &*operands.to_uppercase() {
            "" => Listing::Transactions,
            "CEC" => Listing::CurrentEvents,
            "FEC" => Listing::FutureEvents,
            "BLOCKED" => Listing::Blocked,
            "BLOCKS" => Listing::Blocks,
            "STOPS" => Listing::Stops,
            _ => operands.parse().map_or(Listing::Named(operands), Listing::Transaction),
        });
    };
    let noun = noun.trim().to_lowercase();
    let mut kinds = crate::listing::LISTED_KINDS.into_iter();
    match kinds.clone().find(|kind| kind.get_noun() == noun) {
        _ if noun == "block" => Ok(Listing::Block(label)),
        Some(kind) => Ok(Listing::Entity(kind, label)),
        None => Err(format!(
            "`{noun}` is not one of: block, {}",
            Vec::from_iter(kinds.by_ref().map(Kind::get_noun)).join(", ")
        )),
    }
}

pub(crate) fn parse_command(line: &str) -> Result<Command<'_>, String> {
    let line = line.trim_matches(|character: char| {
        character.is_whitespace() || matches!(character, '\u{FEFF}' | '\0' | '\x1a')
    });
    let (verb, rest) = split_word(line);
    let operands = rest.split(';').next().unwrap_or_default().trim();
    let require_no_operands = |command| match operands {
        "" => Ok(command),
        _ => Err(format!("{verb} takes no operand, and found `{operands}`")),
    };
    let parse_entry_count =
        || parse_count(operands, "a number of block entries").map(|count| count.unwrap_or(1));
    match &*verb {
        _ if line.is_empty() || line.starts_with([';', '*']) => Ok(Command::NoOp),
        // A model can have a name such as `Back`.
        _ if split_word(rest).0 == "EQU" => Ok(Command::Statement(line)),
        "EXIT" | "QUIT" => Ok(Command::Exit),
        "HELP" | "?" => Ok(Command::Help),
        "HALT" => require_no_operands(Command::NoOp),
        "CONTINUE" => require_no_operands(Command::Continue),
        // The classic dialects have no such command.
        "REPORT" if operands.is_empty() => Ok(Command::Report),
        "START" if operands.is_empty() => Ok(Command::Continue),
        "STEP" => parse_entry_count().map(Command::Step),
        "BACK" => parse_entry_count().map(Command::Back),
        "STOP" => parse_stop(operands),
        "WATCH" if operands.eq_ignore_ascii_case("OFF") => Ok(Command::Watch(None)),
        "WATCH" | "SHOW" if operands.is_empty() => Err(format!("{verb} needs an expression")),
        "WATCH" => Ok(Command::Watch(Some(rest))),
        "SHOW" => Ok(Command::Show(rest)),
        "WHY" => parse_transaction(operands).map(Command::Why),
        "LIST" => parse_listing(operands).map(Command::List),
        _ => Ok(Command::Statement(line)),
    }
}
