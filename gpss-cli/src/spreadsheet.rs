//! Reads columns of numbers from a CSV file, as spreadsheets save it in any locale.

use std::sync::LazyLock;

use csv::{ReaderBuilder, Trim};
use gpss_compiler::DataRow;
use regex_lite::Regex;

/// In order of preference. With one column, a comma must stay in its cell as a decimal separator.
const DELIMITERS: [u8; 3] = [b';', b'\t', b','];
/// The number of rows, apart from empty ones, among which the header must be.
const MAX_HEADER_ROW: usize = 100;
const MAX_TOTAL_ROWS: usize = 4;

/// A number whose one separator could also group thousands.
static GROUPED_NUMBER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$").ok());

/// The cause of an error, and its line if it has one.
pub(crate) type DataError = (Option<usize>, String);

struct Row {
    line: usize,
    /// Up to the last that is not empty.
    cells: Box<[Box<str>]>,
}

impl Row {
    fn get_cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", Box::as_ref)
    }

    fn find_columns(&self, names: &[String]) -> Option<Vec<usize>> {
        let find_column = |name: &String| {
            self.cells.iter().position(|cell| cell.to_lowercase() == name.to_lowercase())
        };
        names.iter().map(find_column).collect()
    }
}

/// Iterates over the rows of `text` that are not empty.
fn iter_rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    // A flexible reader of UTF-8 in memory has no errors.
    let records = builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
    records.filter_map(|record| {
        let last_index = record.iter().enumerate().filter(|(_, cell)| !cell.is_empty()).last()?.0;
        let cells = (0..last_index + 1).map(|index| record[index].into()).collect();
        // A record's position is before the blank lines that precede it.
        let position = record.position()?;
        let blank_count =
            text[position.byte() as usize..].bytes().take_while(|&byte| byte == b'\n').count();
        Some(Row { line: position.line() as usize + blank_count, cells })
    })
}

fn starts_as_number(cell: &str) -> bool {
    cell.starts_with(|character: char| character.is_ascii_digit() || "+-.,".contains(character))
}

/// Returns true if `cell` is a spreadsheet's error value, or a usual mark of a missing value.
fn is_missing_value(cell: &str) -> bool {
    cell.starts_with('#') && cell.ends_with(['!', '?'])
        || ["?", "#N/A", "N/A", "NA", "NaN", "NULL"]
            .iter()
            .any(|mark| cell.eq_ignore_ascii_case(mark))
}

/// The delimiter, header position and value columns of a file.
struct Layout {
    delimiter: u8,
    /// The number of rows up to and including the header.
    header_end: usize,
    column_count: usize,
    columns: Vec<usize>,
}

fn find_named_columns(text: &str, names: &[String]) -> Result<Option<Layout>, DataError> {
    let headers = DELIMITERS.into_iter().filter_map(|delimiter| {
        let rows = iter_rows(text, delimiter).take(MAX_HEADER_ROW).enumerate();
        // A title may repeat the name of a column, so the header is the last row that has it.
        let (index, row) = rows.filter(|(_, row)| row.find_columns(names).is_some()).reduce(
            |earlier, later| {
                if later.0 == earlier.0 + 1 { later } else { earlier }
            },
        )?;
        Some((delimiter, index, row))
    });
    let Some((delimiter, index, header)) = headers.rev().max_by_key(|(.., row)| row.cells.len())
    else {
        return Ok(None);
    };
    let columns = header.find_columns(names).unwrap_or_default();
    for (name, &column) in names.iter().zip(&columns) {
        if header.cells[column + 1..].iter().any(|cell| cell.to_lowercase() == name.to_lowercase())
        {
            return Err((Some(header.line), format!("two columns are called `{name}`")));
        }
    }
    Ok(Some(Layout { delimiter, header_end: index + 1, column_count: header.cells.len(), columns }))
}

/// Returns the layout of a file with one column, under any titles.
fn find_only_column(text: &str) -> Option<Layout> {
    let first_index = iter_rows(text, b';')
        .position(|row| starts_as_number(row.get_cell(0)) || is_missing_value(row.get_cell(0)))?;
    // A cell such as `<1` or `$5` directly above is an invalid value, not a heading.
    let is_value =
        |cell: &str| cell.contains(char::is_numeric) && !cell.contains(char::is_alphabetic);
    let previous = first_index.checked_sub(1).and_then(|index| iter_rows(text, b';').nth(index));
    let header_end =
        first_index - usize::from(previous.is_some_and(|row| is_value(row.get_cell(0))));
    let header = header_end.checked_sub(1).and_then(|index| iter_rows(text, b';').nth(index));
    // With no header, `1,5` could be two columns.
    let has_one_column = match header {
        Some(header) => header.cells.len() == 1 && !header.cells[0].contains([',', '\t']),
        None => !text.contains([',', ';', '\t']),
    };
    has_one_column.then(|| Layout {
        delimiter: b';',
        header_end,
        column_count: 1,
        columns: vec![0],
    })
}

fn describe_missing_columns(text: &str, names: &[String]) -> DataError {
    let rows = DELIMITERS
        .into_iter()
        .flat_map(|delimiter| iter_rows(text, delimiter).take(MAX_HEADER_ROW));
    let headers = rows.filter(|row| !row.cells.iter().any(|cell| starts_as_number(cell)));
    let header =
        headers.reduce(|best, row| if row.cells.len() > best.cells.len() { row } else { best });
    let hint = match header {
        Some(row) => {
            format!("the columns are `{}`", row.cells[..row.cells.len().min(20)].join("`, `"))
        }
        None => "add a header row".to_owned(),
    };
    (None, format!("no row has the heading `{}`; {hint}", names.join("` and `")))
}

/// Parses the numbers in `column` of `rows`.
fn parse_column(rows: &[Row], column: usize, delimiter: u8) -> Result<Vec<f64>, DataError> {
    let get_separator =
        |row: &Row| row.get_cell(column).chars().find(|character| ".,".contains(*character));
    let is_ambiguous = |row: &Row| {
        GROUPED_NUMBER.as_ref().is_some_and(|pattern| pattern.is_match(row.get_cell(column)))
    };
    let is_point_certain = delimiter != b';' || rows.iter().all(|row| row.cells.len() == 1);
    let decimal_separator = rows.iter().filter(|row| !is_ambiguous(row)).find_map(get_separator);
    let decimal_separator = decimal_separator.or(is_point_certain.then_some('.'));
    let parse_cell = |row: &Row| {
        let cell = row.get_cell(column);
        let number = cell.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite());
        let cause = match (number, get_separator(row)) {
            (None, _) if cell.is_empty() => {
                "the cell is empty, but a later one has a value".to_owned()
            }
            (None, _) => format!("`{}` is not a number", String::from_iter(cell.chars().take(40))),
            (Some(number), separator) if separator.is_none() || separator == decimal_separator => {
                return Ok(number + 0.0);
            }
            _ if is_ambiguous(row) => format!(
                "the separator in `{cell}` could mark decimals or thousands: save the column without digit grouping, or with 2 or 4 decimals"
            ),
            _ => format!("`{cell}` has another decimal separator than the rest of its column"),
        };
        Err((Some(row.line), cause))
    };
    rows.iter().map(parse_cell).collect()
}

/// Fails if `rows`, the header and values of a file with one column, have an empty row between them.
/// That is how an empty cell is saved, unless every row is followed by one.
fn check_no_gap<'a>(rows: impl Iterator<Item = &'a Row> + Clone) -> Result<(), DataError> {
    let mut steps =
        rows.clone().zip(rows.skip(1)).map(|(row, next)| (row.line, next.line - row.line));
    let usual_step =
        if steps.clone().count() > 1 && steps.clone().all(|(_, step)| step == 2) { 2 } else { 1 };
    match steps.find(|&(_, step)| step > usual_step) {
        Some((line, _)) => Err((
            Some(line + 1),
            "the row is empty, but a later one has a value: fill it in or delete it".to_owned(),
        )),
        None => Ok(()),
    }
}

fn has_total_label(row: &Row) -> bool {
    let mut words =
        row.cells.iter().flat_map(|cell| cell.split(|character: char| !character.is_alphabetic()));
    words.any(|word| {
        ["total", "totals", "subtotal", "sum", "average", "mean"].contains(&&*word.to_lowercase())
    })
}

/// Returns true if the last row has two of these signs: a word such as `total`, text in a column of
/// numbers, and the sum or mean of the other `values`.
fn ends_with_total(rows: &[Row], values: &[f64]) -> bool {
    let ([.., previous, last], [others @ .., total]) = (rows, values) else { return false };
    let is_new_label = |column| {
        !starts_as_number(last.get_cell(column)) && starts_as_number(previous.get_cell(column))
    };
    let decimal_count = total.to_string().split_once('.').map_or(0, |(_, decimals)| decimals.len());
    // A word such as `mean` may be in every row.
    let is_labelled = has_total_label(last) && !has_total_label(&rows[0]);
    let rounding = if is_labelled { 0.5 * 0.1f64.powi(decimal_count as i32) } else { 0.0 };
    let is_total = |value: f64| {
        (value - total).abs() <= rounding.clamp(1e-3 * total.abs(), 0.02 * total.abs())
    };
    let sum = others.iter().sum::<f64>();
    let (has_new_label, is_consistent) = (
        (0..last.cells.len()).any(is_new_label),
        is_total(sum) || is_total(sum / others.len() as f64),
    );
    others.len() > 1
        && [is_labelled, has_new_label, is_consistent].into_iter().filter(|&sign| sign).count() >= 2
}

/// Fails if one of the last few `rows` summarizes those above it.
fn check_no_total(rows: &[Row], values: &[f64]) -> Result<(), DataError> {
    let labelled_count =
        rows.iter().rev().take(MAX_TOTAL_ROWS).take_while(|row| has_total_label(row)).count();
    let mut ends = rows.len() + 1 - labelled_count.max(1)..=rows.len();
    match ends.find(|&end| ends_with_total(&rows[..end], &values[..end])) {
        Some(end) => Err((
            Some(rows[end - 1].line),
            "this row is the total or mean of the others: delete it".to_owned(),
        )),
        None => Ok(()),
    }
}

/// Fails if `last_row`, the last of `text`, has a quote that swallows the rest of the file.
fn check_quote_is_closed(text: &str, last_row: &Row, delimiter: u8) -> Result<(), DataError> {
    let mut tail = String::from_iter(text.split_inclusive('\n').skip(last_row.line - 1));
    tail += "\nend";
    match iter_rows(&tail, delimiter).count() {
        1 => Err((Some(last_row.line), "a quote in this row is not closed".to_owned())),
        _ => Ok(()),
    }
}

/// Returns the values under the headings `names`, which are those of y, or of x and y. If
/// `accepts_any_heading`, a file with one column may have another heading, or none.
pub(crate) fn read_columns(
    text: &str,
    names: &[String],
    accepts_any_heading: bool,
) -> Result<Vec<DataRow>, DataError> {
    let layout = find_named_columns(text, names)?
        .or_else(|| find_only_column(text).filter(|_| accepts_any_heading))
        .ok_or_else(|| describe_missing_columns(text, names))?;
    let mut rows = Vec::from_iter(iter_rows(text, layout.delimiter).skip(layout.header_end));
    rows.last().map_or(Ok(()), |row| check_quote_is_closed(text, row, layout.delimiter))?;
    // Another column may be longer.
    let has_value =
        |row: &Row| layout.columns.iter().any(|&column| !row.get_cell(column).is_empty());
    rows.truncate(
        rows.iter().rposition(has_value).ok_or((None, "the column has no values".to_owned()))? + 1,
    );
    if let Some(row) = rows.iter().find(|row| row.cells.len() > layout.column_count) {
        let cause = format!(
            "the row has {} cells, but the header has {}",
            row.cells.len(),
            layout.column_count
        );
        return Err((Some(row.line), cause));
    }

    let columns =
        layout.columns.iter().map(|&column| parse_column(&rows, column, layout.delimiter));
    let mut columns = columns.collect::<Result<Vec<_>, _>>()?;
    let (ys, xs) = (columns.pop().unwrap_or_default(), columns.pop());
    if layout.column_count == 1 {
        let header = layout
            .header_end
            .checked_sub(1)
            .and_then(|index| iter_rows(text, layout.delimiter).nth(index));
        check_no_gap(header.iter().chain(&rows))?;
    }
    check_no_total(&rows, &ys)?;
    let rows = rows.iter().zip(ys).enumerate();
    Ok(rows
        .map(|(index, (row, y))| DataRow { line: row.line, x: xs.as_ref().map(|xs| xs[index]), y })
        .collect())
}

#[cfg(test)]
mod tests {
    use crate::spreadsheet::*;

    fn read_rates(text: &str) -> Result<Vec<f64>, DataError> {
        Ok(read_columns(text, &["rate".to_owned()], true)?.iter().map(|row| row.y).collect())
    }

    #[test]
    fn spreadsheet_variants_parse_to_the_same_values() {
        for text in [
            "hour,rate\n1,1.5\n2,1200\n3,0.125\n",
            "sep=;\nCalls; by hour\n\nHour;Rate\n1;1,5\n;\n2;1200\n3;0,125\n;\n",
            "Rate\n\n\"hour\", rate ,note\n1,\"1,5\",\"a\nb\"\n2,1200\n3,\"0,125\"\n4,\n",
            "hour\trate\n1\t1,5\n2\t1200\n3\t0,125",
            "calls\n1,5\n1200\n0,125\n",
            "Calls\n=====\n1.5\n1200\n0.125\n",
            "rate\n\n1.5\n\n1200\n\n0.125\n\n",
            "season,rate\nWinter,1.5\nSpring,1200\nSummer,0.125\n",
            "1.5\n1.2e3\n.125\n",
        ] {
            assert_eq!(read_rates(text), Ok(vec![1.5, 1200.0, 0.125]), "{text}");
        }
    }

    #[test]
    fn invalid_cells_are_errors_with_their_lines() {
        for (text, line, cause) in [
            ("hour,rate\n\n1,2\n\n\n2,n/a\n", 6, "not a number"),
            ("hour,rate\n1,\n2,3\n", 2, "empty"),
            ("hour,rate\n1,2,5\n", 2, "3 cells"),
            ("hour,rate\n1,\"1,200\"\n2,900\n", 2, "thousands"),
            ("hour;rate\n1;900\n2;1.200\n", 3, "thousands"),
            ("hour;rate\n1;1,5\n2;2.5\n", 3, "another decimal separator"),
            ("hour,rate\n1,2\n2,3\nAll,5\n", 4, "total"),
            ("hour,rate\n1,2\n2,4\nAverage,3\n", 4, "mean"),
            ("hour,rate\n1,18\n2,12\n3,10\nTotal,45\n", 5, "total"),
            ("calls\n#N/A\n7\n8\n", 2, "not a number"),
            ("calls\n<1\n7\n8\n", 2, "not a number"),
            ("hour,rate\n1,10\n2,20\n3,31\nMean,20.3\n", 5, "mean"),
            ("hour,rate\n1,10\n2,20\n3,30\nTotal,60\nMean,20\n", 5, "total"),
            ("rate,note\n1,\"late\n2,\n3,\n", 2, "quote"),
            ("rate\n5\n\"\"\n7\n", 3, "empty"),
            ("rate\n5\n\n7\n", 3, "empty"),
            ("rate,rate\n1,2\n", 1, "two columns"),
            ("rate\n1\nNaN\n", 3, "not a number"),
        ] {
            let (actual_line, message) = read_rates(text).unwrap_err();
            assert!(
                actual_line == Some(line) && message.contains(cause),
                "{text}: {actual_line:?} {message}"
            );
        }
        assert_eq!(
            read_rates("season,rate\nWinter,1\nSpring,2\nSummer,3\n"),
            Ok(vec![1.0, 2.0, 3.0])
        );
        assert_eq!(read_rates("kind,rate\nmean,4\nmean,6\nmean,5\n"), Ok(vec![4.0, 6.0, 5.0]));
        assert_eq!(read_rates("level,rate\nlow,2\nhigh,5\naverage,4\n"), Ok(vec![2.0, 5.0, 4.0]));
        assert!(read_rates("1,5\n2,5\n").unwrap_err().1.contains("add a header row"));
    }
}
