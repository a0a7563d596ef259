//! The speed of the application models in the interpreter, configured as in the command.

#[path = "../../benches/harness/mod.rs"]
#[macro_use]
mod harness;

use std::sync::Arc;

use gpss::{Console, Generator, GpssWorld, Seeded};
use gpss_compiler::{Backend, File, Options, Plan, compile};
use gpss_interpreter::{Interpreter, Profile, with_profile};
use harness::per_entry::{CAPTION, Length, measure_mode_speeds};
use harness::table::Table;

fn create_model<G: Generator, P: Profile>(
    plan: &Arc<Plan>,
    generator: G,
) -> Interpreter<G, Console, P> {
    Interpreter::with_files(Arc::clone(plan), generator, Console, Default::default())
}

fn measure_speeds(path: &str, length: Length) -> [String; 2] {
    let text = std::fs::read_to_string(format!("{}/../{path}", env!("CARGO_MANIFEST_DIR")));
    let file = File::from_text("", &text.expect("the model exists"), "");
    let options = Options { backend: Backend::Interpreter, ..Options::default() };
    let plan = Arc::new(compile(file, &options).plan.expect("the model compiles"));
    with_profile!(&plan, P => measure_mode_speeds(
        create_model::<_, P>(&plan, <Seeded>::new(1)),
        create_model::<_, P>(&plan, GpssWorld::default()),
        length,
    ))
}

fn main() {
    let mut table = Table::new(CAPTION, &["Model", "Default", "`--gpss-world`"]);
    macro_rules! measure_rows {
        ($($name:literal $length:expr, $path:tt;)*) => {
            $(table.measure_row($name, || measure_speeds($path, $length));)*
        };
    }
    with_application_models!(measure_rows);
}
