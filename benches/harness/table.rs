//! Markdown tables, whose rows are selected by filters on the command line.

pub(crate) struct Table {
    /// Printed before the first selected row.
    heading: Option<String>,
    filters: Vec<String>,
}

impl Table {
    pub(crate) fn new(caption: &str, columns: &[&str]) -> Self {
        let rule = "--:|".repeat(columns.len() - 1);
        let heading = format!("\n{caption}\n\n| {} |\n|---|{rule}", columns.join(" | "));
        // Cargo adds `--bench`.
        let filters = std::env::args().skip(1).filter(|filter| !filter.starts_with('-'));
        Self {
            heading: Some(heading),
            filters: filters.map(|filter| filter.to_lowercase()).collect(),
        }
    }

    /// Measures and prints a row, unless there are filters and `name` contains none of them.
    pub(crate) fn measure_row<C: AsRef<[String]>>(
        &mut self,
        name: &str,
        measure: impl FnOnce() -> C,
    ) {
        let lowercase_name = name.to_lowercase();
        if !self.filters.is_empty()
            && !self.filters.iter().any(|filter| lowercase_name.contains(filter))
        {
            return;
        }
        if let Some(heading) = self.heading.take() {
            println!("{heading}");
        }
        println!("| {name} | {} |", measure().as_ref().join(" | "));
    }
}
