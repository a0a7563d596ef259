//! Generated models of any size.
//!
//! A model is a sequence of sections. Each releases what it acquires, and jumps only within itself
//! or to the start of the next, so any combination is valid.

use crate::operands::{DEFINITIONS, OperandGenerator, PARAMETERS, SAVEVALUES};

#[derive(Clone, Copy, Debug)]
pub(crate) enum ModelKind {
    /// Stages that differ only in their entities and times.
    Line,
    /// A random mixture in which little repeats.
    Varied,
    /// The same with transfers whose destinations are known only as it runs.
    Computed,
}

/// Returns a model with exactly `blocks` blocks. The text is deterministic.
pub(crate) fn generate_model(kind: ModelKind, blocks: usize) -> String {
    let mut operands = OperandGenerator::from_seed(1);
    let mut model = Section::from_blocks("GENERATE (Exponential(1,0,100)); QUEUE Inside");
    if !matches!(kind, ModelKind::Line) {
        model.definitions += DEFINITIONS;
        model.blocks.extend((1..=PARAMETERS).map(|number| format!("ASSIGN {number},FN$Size")));
        model.blocks.extend((1..=SAVEVALUES).map(|number| format!("SAVEVALUE Total{number}+,P1")));
    }
    let ending = Section::from_blocks("DEPART Inside; TERMINATE 1");
    let body_block_count = blocks - ending.blocks.len();
    for number in 1.. {
        let mut section = match kind {
            ModelKind::Line => generate_stage(number),
            ModelKind::Computed if number % 5 == 0 => {
                generate_computed_transfer(number, &mut operands)
            }
            ModelKind::Varied | ModelKind::Computed => {
                generate_varied_section(number, &mut operands)
            }
        };
        let is_last = model.blocks.len() + section.blocks.len() >= body_block_count;
        if is_last {
            section = Section::from_blocks(
                &vec!["SAVEVALUE Spare+,1"; body_block_count - model.blocks.len()].join(";"),
            );
        }
        section.blocks[0].insert_str(0, &format!("Part{number} "));
        model.definitions += &section.definitions;
        model.blocks.extend(section.blocks);
        if is_last {
            break;
        }
    }
    model.blocks.extend(ending.blocks);
    format!("{}{}\nSTART 100\n", model.definitions, model.blocks.join("\n"))
}

struct Section {
    definitions: String,
    blocks: Vec<String>,
}

impl Section {
    /// Splits `blocks` at each `;`.
    fn from_blocks(blocks: &str) -> Self {
        let blocks = blocks.split(';').map(|block| block.trim().into()).collect();
        Self { definitions: String::new(), blocks }
    }

    fn with_definition(self, definition: String) -> Self {
        Self { definitions: definition + "\n", ..self }
    }
}

fn generate_stage(n: u32) -> Section {
    Section::from_blocks(&format_service(
        n,
        &format!("(Exponential({},0,{}))", 2 + n % 7, 50 + n % 31),
    ))
}

fn format_service(n: u32, time: &str) -> String {
    format!("QUEUE Line{n}; SEIZE Desk{n}; DEPART Line{n}; ADVANCE {time}; RELEASE Desk{n}")
}

fn generate_varied_section(n: u32, operands: &mut OperandGenerator) -> Section {
    if operands.draw_integer(2) == 1 {
        generate_delay_section(n, operands)
    } else {
        Section::from_blocks(&generate_instant_blocks(n, operands))
    }
}

/// Generates a section with a delay.
fn generate_delay_section(n: u32, operands: &mut OperandGenerator) -> Section {
    let (time, other, count) =
        (operands.draw_delay(), operands.draw_delay(), operands.draw_integer(3));
    let next = n + 1;
    let blocks = match operands.draw_integer(9) {
        1 => format_service(n, &time),
        2 => {
            let blocks = format!("ENTER Pool{n},{count}; ADVANCE {time}; LEAVE Pool{n},{count}");
            let capacity = count + operands.draw_integer(6);
            return Section::from_blocks(&blocks)
                .with_definition(format!("Pool{n} STORAGE {capacity}"));
        }
        3 => {
            let blocks = format!("MARK Began; ADVANCE {time}; TABULATE Times{n}");
            return Section::from_blocks(&blocks)
                .with_definition(format!("Times{n} TABLE MP$Began,0,{count},8"));
        }
        4 => format!("PREEMPT Desk{n},PR; ADVANCE {time}; RETURN Desk{n}"),
        5 => format!("GATE LR Shut{n}; LOGIC S Shut{n}; ADVANCE {time}; LOGIC R Shut{n}"),
        6 => format!("ASSIGN Laps,{}; Lap{n} ADVANCE {time}; LOOP Laps,Lap{n}", count + 1),
        7 => format!(
            "SPLIT {count},Copy{n}; ADVANCE {time}; Copy{n} ADVANCE {other}; ASSEMBLE {}",
            count + 1
        ),
        8 => format!(
            "LINK Chain{n},{},Go{n}; Go{n} SEIZE Desk{n}; ADVANCE {time}; RELEASE Desk{n};
            UNLINK Chain{n},Go{n},1",
            operands.draw_choice(&["FIFO", "LIFO", "P1", "P2"])
        ),
        _ => format!(
            "TRANSFER BOTH,,Else{n}; SEIZE Desk{n}; ADVANCE {time}; RELEASE Desk{n};
            TRANSFER ,Part{next}; Else{n} SEIZE Spare{n}; ADVANCE {other}; RELEASE Spare{n}"
        ),
    };
    Section::from_blocks(&blocks)
}

/// Generates blocks with no delay.
fn generate_instant_blocks(n: u32, operands: &mut OperandGenerator) -> String {
    let (assignment, next) = (generate_assignment(operands), n + 1);
    match operands.draw_integer(5) {
        1 => {
            let relation = operands.draw_choice(&["E", "NE", "L", "LE", "G", "GE"]);
            format!(
                "TEST {relation} {},{},Part{next}; {assignment}",
                operands.draw_value(),
                operands.draw_value()
            )
        }
        2 => format!("TRANSFER .{},,Part{next}; {assignment}", 10 + operands.draw_integer(80)),
        3 => format!("PRIORITY ({}@4); {assignment}", operands.draw_value()),
        _ => assignment,
    }
}

fn generate_assignment(operands: &mut OperandGenerator) -> String {
    let value = operands.draw_value();
    match operands.draw_integer(4) {
        1 | 2 => format!("ASSIGN {},{value}", operands.draw_parameter()),
        3 => format!(
            "SAVEVALUE {}{},{value}",
            operands.draw_savevalue(),
            operands.draw_choice(&["", "+"])
        ),
        _ => format!("MSAVEVALUE Grid,{},{value}", operands.draw_element()),
    }
}

fn generate_computed_transfer(n: u32, operands: &mut OperandGenerator) -> Section {
    let (assignment, next) = (generate_assignment(operands), n + 1);
    // In rotation, so that the smallest model has all three.
    match n % 3 {
        0 => Section::from_blocks(&format!("TRANSFER FN,Way{n}; Near{n} {assignment}"))
            .with_definition(format!("Way{n} FUNCTION RN1,D2\n.5,Near{n}/1,Part{next}")),
        1 => Section::from_blocks(&format!(
            "TRANSFER SBR,Sub{n},Caller; TRANSFER ,Part{next}; Sub{n} {assignment}; TRANSFER P,Caller,1"
        )),
        // The savevalue is always 0 or 1, but static analysis cannot bound it.
        _ => Section::from_blocks(&format!(
            "SAVEVALUE Skip,(X$Skip=0); ASSIGN Target,(Near{n}+X$Skip); TRANSFER P,Target;
            Near{n} {assignment}"
        )),
    }
}
