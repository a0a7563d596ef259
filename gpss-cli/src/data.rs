//! `--data`: fills the FUNCTIONs and the array inputs of a model.

use gpss_compiler::{DataRow, File, FunctionData, HostValue, Options, Role, list_function_names};

use crate::args::source::{DataBinding, DataSource};
use crate::args::values::is_same_name;
use crate::failure::{ExitStatus, Failure};
use crate::spreadsheet::read_columns;

/// The maximum number of elements of all arrays.
const MAX_ELEMENTS: usize = 1 << 24;

fn build_error(message: String) -> Failure {
    ExitStatus::InvalidUsage.with_message(message)
}

/// Returns the name of the source of `binding`, and its rows.
fn read_rows(
    DataBinding { name, source }: &DataBinding,
    options: &Options,
) -> Result<(String, Vec<DataRow>), Failure> {
    let (path, columns) = match source {
        DataSource::Values(values) => {
            return Ok((
                "--data".to_owned(),
                Vec::from_iter(values.iter().map(|&y| DataRow { line: 1, x: None, y })),
            ));
        }
        DataSource::File { path, columns } => (path, columns),
    };
    let file_name = path.display().to_string();
    let file = File::read(&file_name, path, options.encoding)
        .map_err(|error| build_error(format!("cannot read {file_name}: {error}")))?;
    let names = if columns.is_empty() { std::slice::from_ref(name) } else { columns };
    match read_columns(&file.text, names, columns.is_empty()) {
        Ok(rows) => Ok((file_name, rows)),
        Err((Some(line), cause)) => Err(build_error(format!("{file_name}:{line}: {cause}"))),
        Err((None, cause)) => Err(build_error(format!("{file_name}: {cause}"))),
    }
}

/// Adds `bindings` to `options` for the model in `file`, and declares every array as an input. An
/// array that `options` have already is of swept elements, with NaN for each of the others.
pub(crate) fn bind_data(
    bindings: &[DataBinding],
    file: &File,
    options: &mut Options,
) -> Result<(), Failure> {
    let function_names =
        if bindings.is_empty() { Vec::new() } else { list_function_names(file.clone(), options) };
    for (index, binding) in bindings.iter().enumerate() {
        let (name, (source, rows)) = (&binding.name, read_rows(binding, options)?);
        let has_name = |other: &str| is_same_name(other, name);
        if bindings[..index].iter().any(|earlier| has_name(&earlier.name)) {
            return Err(build_error(format!("`--data` is specified twice for `{name}`")));
        } else if function_names.iter().any(|function| has_name(function)) {
            options.overrides.functions.push(FunctionData { name: name.clone(), source, rows });
        } else if rows.iter().any(|row| row.x.is_some()) {
            return Err(build_error(format!(
                "`--data` has two columns for `{name}`, which is not a FUNCTION"
            )));
        } else {
            let swept = options.overrides.arrays.iter().find(|(array, _)| has_name(array));
            if let Some((_, elements)) = swept.filter(|(_, elements)| elements.len() > rows.len()) {
                return Err(build_error(format!(
                    "`--sweep` names `{name}[{}]`, but `--data` gives the array only {} elements",
                    elements.len(),
                    rows.len()
                )));
            }
            options.overrides.arrays.retain(|(array, _)| !has_name(array));
            options.overrides.arrays.push((name.clone(), rows.iter().map(|row| row.y).collect()));
        }
    }
    let (arrays, interface) = (&options.overrides.arrays, &mut options.interface);
    if arrays.iter().map(|(_, elements)| elements.len()).sum::<usize>() > MAX_ELEMENTS {
        return Err(build_error(format!("the arrays exceed the limit of {MAX_ELEMENTS} elements")));
    }
    for (name, elements) in arrays {
        if let Some(index) = elements.iter().position(|element| element.is_nan()) {
            let message = format!(
                "`{name}[{}]` has no value: sweep it too, or supply the array with `--data`",
                index + 1
            );
            return Err(build_error(message));
        }
        interface.values.push(HostValue { name: name.clone(), role: Role::Array });
    }
    if interface.source.is_empty() {
        "--data".clone_into(&mut interface.source);
    }
    Ok(())
}
