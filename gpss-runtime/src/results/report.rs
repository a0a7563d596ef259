//! GPSS World's standard report. The widths are those of its own output, in which a value that is
//! too wide pushes the rest of its line to the right.

mod column_writer;

use core::fmt::{self, Display};

use column_writer::ColumnWriter;

use crate::language::{Id, Label, Value};
use crate::results::{Class, Report, StateView, Table};

/// A precision, as in `{:.6}`, sets the number of decimals, from 1 to 9. `{:#}` includes the
/// MATRIX section, which the reproduction mode otherwise omits.
impl Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_matrices = f.alternate() || !self.get_state().policy.omits_matrices;
        let precision = f.precision().map_or(3, |precision| precision.clamp(1, 9) as u32);
        let (report, writer) = (*self, &mut ColumnWriter::new(f, precision));
        writer
            .write_text("\n\n              GPSS Simulation Report - ")
            .write_text(report.title())
            .write_text("\n");
        writer
            .set_heading("           START TIME           END TIME  BLOCKS  FACILITIES  STORAGES");
        writer
            .begin_row()
            .write_real(20, report.start_time())
            .write_real(18, report.end_time())
            .write_count(5, report.blocks().count() as u64);
        writer
            .write_count(8, report.facilities().count() as u64)
            .write_count(10, report.storages().count() as u64)
            .end_row();
        write_names(writer, report);
        write_blocks(writer, report);
        write_resources(writer, report);
        writer.set_heading(
            "TABLE              MEAN    STD.DEV.       RANGE           RETRY FREQUENCY CUM.%",
        );
        report.tables().for_each(|table| write_table(writer, table));
        write_chains_and_groups(writer, report);
        write_data(writer, report);
        if has_matrices {
            write_matrices(writer, report);
        }
        write_event_chains(writer, &report.get_state())?;
        writer.write_text("\n").finish()
    }
}

fn write_names(writer: &mut ColumnWriter<'_>, report: Report<'_>) {
    writer.set_heading("              NAME                       VALUE  ");
    for (name, value) in report.names() {
        writer.begin_row().write_spaces(10).write_left(24, Label::Name(name));
        writer.write_value(if value == Value::Unspecified { 14 } else { 12 }, &value).end_row();
    }
}

fn write_blocks(writer: &mut ColumnWriter<'_>, report: Report<'_>) {
    writer.set_heading(" LABEL              LOC  BLOCK TYPE     ENTRY COUNT CURRENT COUNT RETRY");
    for block in report.blocks() {
        writer
            .begin_row()
            .write_left(16, Label::Name(block.label().unwrap_or("")))
            .write_count(4, block.number())
            .write_spaces(4)
            .write_left(12, Label::Name(block.verb().as_keyword()));
        writer
            .write_count(9, block.entries())
            .write_count(13, block.current())
            .write_count(7, block.retry())
            .end_row();
    }
}

fn write_resources(writer: &mut ColumnWriter<'_>, report: Report<'_>) {
    writer.set_heading(
        "FACILITY         ENTRIES  UTIL.   AVE. TIME AVAIL. OWNER PEND INTER RETRY DELAY",
    );
    for facility in report.facilities() {
        writer
            .begin_entity_row(facility.label())
            .write_count(5, facility.entries())
            .write_real(8, facility.utilization())
            .write_real(11, facility.average_time());
        writer
            .write_count(2, facility.is_available())
            .write_count(8, facility.owner().unwrap_or(0))
            .write_count(4, facility.pending())
            .write_count(4, facility.interrupted());
        writer
            .write_count(5, facility.retry())
            .write_spaces(2)
            .write_count(4, facility.delayed())
            .end_row();
    }
    writer.set_heading(
        "QUEUE              MAX CONT. ENTRY ENTRY(0) AVE.CONT. AVE.TIME   AVE.(-0) RETRY",
    );
    for queue in report.queues() {
        writer
            .begin_entity_row(queue.label())
            .write_count(4, queue.max_content())
            .write_count(4, queue.content())
            .write_count(6, queue.entries())
            .write_count(6, queue.zero_entries());
        writer
            .write_real(9, queue.average_content())
            .write_real(10, queue.average_time())
            .write_real(10, queue.average_nonzero_time())
            .write_count(3, queue.retry())
            .end_row();
    }
    writer.set_heading(
        "STORAGE            CAP. REM. MIN. MAX.  ENTRIES AVL.  AVE.C. UTIL. RETRY DELAY",
    );
    for storage in report.storages() {
        writer
            .begin_entity_row(storage.label())
            .write_count(4, storage.capacity())
            .write_count(4, storage.remaining())
            .write_count(3, storage.min_content())
            .write_count(5, storage.max_content());
        writer
            .write_count(8, storage.entries())
            .write_count(3, storage.is_available())
            .write_real(8, storage.average_content())
            .write_real(6, storage.utilization());
        writer.write_count(4, storage.retry()).write_count(4, storage.delayed()).end_row();
    }
}

fn write_table(writer: &mut ColumnWriter<'_>, table: Table<'_>) {
    writer
        .begin_row()
        .write_spaces(1)
        .write_left(14, table.label())
        .write_real(8, table.mean())
        .write_real(8, table.standard_deviation())
        .write_count(27, table.retry())
        .end_row();
    let (count, mut cumulative) = (table.count(), 0);
    for Class { low, high, frequency } in table.classes().skip_while(|class| class.frequency == 0) {
        writer.write_spaces(27);
        if low.is_finite() {
            writer.write_real(12, low)
        } else {
            writer.write_text("            _")
        };
        if high.is_finite() {
            writer.write_text("  -").write_real(12, high)
        } else {
            writer.write_text("  -  _          ")
        };
        cumulative += frequency;
        writer
            .write_spaces(6)
            .write_count(7, frequency)
            .write_decimal(8, 2, 100.0 * cumulative as f64 / count as f64)
            .end_row();
        if cumulative == count {
            break;
        }
    }
}

fn write_chains_and_groups(writer: &mut ColumnWriter<'_>, report: Report<'_>) {
    writer.set_heading("USER CHAIN         SIZE RETRY  AVE.CONT   ENTRIES  MAX     AVE.TIME");
    for chain in report.user_chains() {
        writer
            .begin_entity_row(chain.label())
            .write_count(5, chain.content())
            .write_count(4, chain.retry())
            .write_real(10, chain.average_content());
        writer
            .write_count(8, chain.entries())
            .write_count(5, chain.max_content())
            .write_real(12, chain.average_time())
            .end_row();
    }
    writer.set_heading("XACT GROUP              GROUP SIZE       RETRY");
    report.groups().for_each(|group| {
        writer
            .begin_entity_row(group.label())
            .write_count(14, group.size())
            .write_count(11, group.retry())
            .end_row()
    });
    writer.set_heading("NUMERIC GROUP           GROUP SIZE       RETRY");
    report.numeric_groups().for_each(|group| {
        writer
            .begin_entity_row(group.label())
            .write_count(14, group.size())
            .write_count(11, group.retry())
            .end_row()
    });
}

fn write_data(writer: &mut ColumnWriter<'_>, report: Report<'_>) {
    writer.set_heading("LOGICSWITCH          VALUE        RETRY");
    report.switches().for_each(|switch| {
        writer
            .begin_entity_row(switch.label())
            .write_count(6, switch.is_set())
            .write_count(12, switch.retry())
            .end_row()
    });
    writer.set_heading("SAVEVALUE               RETRY       VALUE");
    for savevalue in report.savevalues() {
        let value = savevalue.to_value();
        writer
            .begin_entity_row(savevalue.label())
            .write_count(9, savevalue.retry())
            .write_stored_value(14, &value)
            .write_spaces(28)
            .end_row();
    }
}

fn write_matrices(writer: &mut ColumnWriter<'_>, report: Report<'_>) {
    writer.set_heading("MATRIX             RETRY     INDICES            VALUE");
    for matrix in report.matrices() {
        writer.begin_entity_row(matrix.label()).write_count(4, matrix.retry()).end_row();
        let len: u32 = matrix.dimensions().product();
        for (position, value) in (0..len).zip(matrix.elements()) {
            writer.write_spaces(28);
            matrix.dimensions().fold(len, |span, size| {
                writer.write_count(1, position % span / (span / size) + 1);
                span / size
            });
            writer.write_stored_value(20, &value).end_row();
        }
    }
}

fn write_event_chains(writer: &mut ColumnWriter<'_>, state: &StateView<'_>) -> fmt::Result {
    let write_row = |writer: &mut ColumnWriter<'_>, id: Id, time: Option<f64>| {
        let transaction = state.transactions.get_transaction(id);
        writer
            .begin_row()
            .write_right(6, itoa::Buffer::new().format(transaction.number))
            .write_count(4, transaction.priority)
            .write_real(15, time.unwrap_or(transaction.mark));
        writer
            .write_spaces(2)
            .write_count(4, transaction.assembly_set)
            .write_count(6, transaction.current.0)
            .write_count(6, transaction.next.0);
        let mut is_first = true;
        for (label, value) in state.iter_parameters(id) {
            match label {
                Label::Number(number) if is_first => {
                    writer.write_spaces(3).write_count(4, number).write_value(14, &value)
                }
                Label::Number(number) => writer
                    .write_text("\n")
                    .write_spaces(51)
                    .write_count(4, number)
                    .write_value(14, &value),
                name => writer
                    .write_text("\n")
                    .write_spaces(52)
                    .write_left(9, name)
                    .write_value(9, &value),
            };
            is_first = false;
        }
        writer.end_row();
        writer.get_status()
    };
    writer.set_heading("CEC XN   PRI          M1      ASSEM  CURRENT  NEXT  PARAMETER    VALUE");
    state.iter_current_events().try_for_each(|id| write_row(writer, id, None))?;
    writer.set_heading("FEC XN   PRI         BDT      ASSEM  CURRENT  NEXT  PARAMETER    VALUE");
    state.transactions.visit_future(&mut |id, due| write_row(writer, id, Some(due)))
}
