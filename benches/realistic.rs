//! Models that have no peer, and use more of the language than a line does.

#[macro_use]
mod harness;

use harness::per_entry::{CAPTION, Length, measure_mode_speeds};
use harness::table::Table;

fn main() {
    let mut table = Table::new(CAPTION, &["Model", "`seeded`", "`gpss_world`"]);
    macro_rules! measure_rows {
        ($($name:literal $length:expr, $path:tt;)*) => {$(
            table.measure_row($name, || {
                compile!(#[gpss(allow(priority_inversion))] model from $path);
                measure_mode_speeds(model::Compiled::seeded(1), model::Compiled::gpss_world(), $length)
            });
        )*};
    }
    with_application_models!(measure_rows);
}
