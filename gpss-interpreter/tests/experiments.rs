//! PLUS experiments, which only the interpreter runs.

use std::sync::Arc;

use gpss::{ErrorKind, GpssWorld, Host, Model};
use gpss_compiler::{Backend, File, Options, compile};
use gpss_interpreter::Interpreter;

#[derive(Default)]
struct Journal(Vec<String>);

impl Host for Journal {
    fn journal(&mut self, line: std::fmt::Arguments<'_>) {
        self.0.push(line.to_string().split_whitespace().collect::<Vec<_>>().join(" "));
    }
}

fn build_interpreter(text: &str) -> Interpreter<GpssWorld, Journal> {
    let compilation = compile(
        File::from_text("model", text, ""),
        &Options { lenient: true, backend: Backend::Reference, ..Options::default() },
    );
    let plan = compilation.plan.unwrap_or_else(|_| panic!("{:#?}", compilation.diagnostics));
    Interpreter::new(Arc::new(plan), GpssWorld::default(), Journal::default())
}

const SHOP: &str = "
    ServiceTime EQU 1
    Chairs STORAGE 1
    GENERATE ,,,6
    ENTER Chairs
    ADVANCE ServiceTime
    LEAVE Chairs
    TERMINATE 1";

#[test]
fn do_command_redefines_entities_and_runs_model() {
    let mut model = build_interpreter(&format!(
        r#"{SHOP}
        EXPERIMENT Sweep(MaxCount) BEGIN
            TEMPORARY Count;
            DoCommand("ServiceTime EQU 10");
            Count = 1;
            WHILE (Count <= MaxCount) DO BEGIN
                Once(Count);
                Count = Count + 1;
            END;
            DoCommand("Spare VARIABLE AC1+ServiceTime");
            DoCommand("Fresh EQU V$Spare");
            Last = V$Spare;
        END;
        PROCEDURE Once(Count) BEGIN
            DoCommand("CLEAR");
            DoCommand(Catenate("Chairs STORAGE ",Count));
            DoCommand("START 6");
        END;
        CONDUCT Sweep(3)
        SHOW Last"#
    ));
    let mut end_times = Vec::new();
    model.run_with(|report| end_times.push(report.end_time())).unwrap();
    // Six services of 10 on one, two and three chairs.
    assert_eq!(end_times, [60.0, 30.0, 20.0]);
    assert_eq!(model.host().0, ["30"]);
    assert_eq!(model.report().value("Fresh"), Some(30.0.into()));
}

#[test]
fn invalid_do_command_fails_with_diagnostic() {
    let mut model = build_interpreter(&format!(
        "{SHOP}\nEXPERIMENT Invalid() DoCommand(\"STRAT 1\");\nCONDUCT Invalid()"
    ));
    assert_eq!(model.run().unwrap_err().kind(), ErrorKind::Unsupported);
    assert!(model.host().0[0].contains("did you mean `START`?"), "{:?}", model.host().0);
    let mut model = build_interpreter(
        "PROCEDURE Invalid() DoCommand(\"RESET\");\nGENERATE 1\nPLUS (Invalid())\nTERMINATE 1\nSTART 1",
    );
    assert!(model.run().unwrap_err().to_string().contains("only in an EXPERIMENT"));
}

#[test]
fn anova_partitions_variance_of_balanced_design() {
    // The cells' means are 2, 4, 6 and 12 about 6, and each result is 1 from its cell's mean. The
    // third replicate is missing throughout.
    let cells = [(1, 1, 2), (1, 2, 4), (2, 1, 6), (2, 2, 12)].map(|(a, b, mean)| {
        format!("INITIAL Yield[{a},{b},1],{}\nINITIAL Yield[{a},{b},2],{}\n", mean - 1, mean + 1)
    });
    let model = build_interpreter(&format!(
        "Yield MATRIX ,2,2,3\nYield_Residuals TABLE ,0,1,2\nINITIAL Yield,UNSPECIFIED\n{}SHOW ANOVA(Yield,3,2)^2",
        cells.concat()
    ));
    let journal = &model.host().0;
    // With 1 and 4 degrees of freedom F is 7.71 at 5%, and t is its root, 2.776.
    let expected = [
        "A 72.000 1 72.000 36.000 7.71",
        "B 32.000 1 32.000 16.000 7.71",
        "AB 8.000 1 8.000 4.000 7.71",
        "Error 8.000 4 2.000",
        "Total 120.000 7",
    ];
    assert_eq!(journal[1..6], expected);
    assert_eq!(journal[11..], ["2 2 2 12.000 11.000 13.000 9.224 to 14.776", "2"]);
    assert_eq!(
        model
            .report()
            .table("Yield_Residuals")
            .unwrap()
            .classes()
            .map(|class| class.frequency)
            .collect::<Vec<_>>(),
        [4, 4]
    );
}

/// The levels of a cell, and its observations.
type Cell = (Vec<u32>, Vec<u32>);

/// Returns the rows of the variance table, without the critical values of F.
fn compute_variance_rows(cells: &[Cell], order: u32) -> Vec<String> {
    let factor_count = cells[0].0.len();
    let mut text =
        format!("Yield MATRIX ,{}3\nINITIAL Yield,UNSPECIFIED\n", "3,".repeat(factor_count));
    for (levels, values) in cells {
        let levels: String = levels.iter().map(|level| format!("{level},")).collect();
        for (replicate, value) in (1..).zip(values) {
            text += &format!("INITIAL Yield[{levels}{replicate}],{value}\n");
        }
    }
    let model = build_interpreter(&format!("{text}SHOW ANOVA(Yield,{},{order})", factor_count + 1));
    let rows = model.host().0[1..].iter().take_while(|line| !line.is_empty());
    let drop_critical_value = |line: &String| {
        let mut words: Vec<_> = line.split(' ').collect();
        if words.get(5).is_some_and(|word| word.parse::<f64>().is_ok()) {
            words.remove(5);
        }
        words.join(" ")
    };
    rows.map(drop_critical_value).collect()
}

// The expected sums of squares in the tests below are from statsmodels 0.15, by
// `anova_lm(typ=2)` or, with an empty cell, by the differences between nested `ols` fits.

#[test]
fn anova_computes_type_2_sums_for_unequal_counts_and_empty_cells() {
    let cells = [
        (vec![1, 1], vec![12, 15, 11]),
        (vec![1, 2], vec![20]),
        (vec![1, 3], vec![17, 22]),
        (vec![2, 1], vec![14, 19]),
        (vec![2, 2], vec![31, 27, 25]),
        (vec![2, 3], vec![18]),
    ];
    assert_eq!(
        compute_variance_rows(&cells, 2),
        [
            "A 33.410 1 33.410 3.830",
            "B 216.027 2 108.013 12.384",
            "AB 29.807 2 14.903 1.709",
            "Error 52.333 6 8.722",
            "Total 412.250 11"
        ]
    );
    assert_eq!(
        compute_variance_rows(&cells, 1)[..3],
        ["A 33.410 1 33.410 3.254", "B 216.027 2 108.013 10.520", "Error 82.140 8 10.268"]
    );
    assert_eq!(
        compute_variance_rows(&cells[..5], 2),
        [
            "A 54.935 1 54.935 6.298",
            "B 216.518 2 108.259 12.412",
            "AB 6.782 1 6.782 0.778 empty cells take 1 of 2 degrees of freedom",
            "Error 52.333 6 8.722",
            "Total 410.545 10"
        ]
    );
}

#[test]
fn anova_computes_type_2_sums_for_three_unbalanced_factors() {
    let cells: Vec<Cell> = (0..12)
        .map(|index| {
            let [a, b, c] = [index / 6 + 1, index / 2 % 3 + 1, index % 2 + 1];
            let values =
                (1..=1 + (a + b * c) % 3).map(|r| (7 * a * b + 5 * a * c + 3 * r * r) % 11);
            (vec![a, b, c], values.collect())
        })
        .collect();
    let expected = [
        "A 0.238 1 0.238 0.019",
        "B 0.997 2 0.498 0.039",
        "C 17.521 1 17.521 1.385",
        "AB 36.349 2 18.174 1.436",
        "AC 4.176 1 4.176 0.330",
        "BC 1.015 2 0.508 0.040",
        "ABC 27.958 2 13.979 1.105",
        "Error 151.833 12 12.653",
        "Total 228.958 23",
    ];
    assert_eq!(compute_variance_rows(&cells, 3), expected);
}

#[test]
fn anova_handles_latin_squares_and_reports_confounded_effects() {
    let mut cells: Vec<Cell> = (0..9)
        .map(|index| {
            let [a, b] = [index / 3 + 1, index % 3 + 1];
            (vec![a, b, (a + b) % 3 + 1], vec![(5 * a * a + 3 * b * b * b + a * b) % 13])
        })
        .collect();
    assert_eq!(
        compute_variance_rows(&cells, 1)[..4],
        [
            "A 1.556 2 0.778 0.050",
            "B 33.556 2 16.778 1.086",
            "C 22.222 2 11.111 0.719",
            "Error 30.889 2 15.444"
        ]
    );
    assert_eq!(
        compute_variance_rows(&cells[1..], 1)[..4],
        [
            "A 2.500 2 1.250 0.044",
            "B 29.167 2 14.583 0.518",
            "C 16.917 2 8.458 0.300",
            "Error 28.167 1 28.167"
        ]
    );
    // Any two factors determine the cell, so their interaction absorbs every other effect.
    cells[0].1.push(11);
    let rows = compute_variance_rows(&cells, 2);
    assert!(rows[..6].iter().all(|row| row.contains("cannot be estimated")), "{rows:?}");
    assert_eq!(rows[6], "Error 2.000 1 2.000");
}

#[test]
fn anova_limits_the_size_of_unbalanced_designs_only() {
    let run_anova = |change: &str| {
        let text =
            format!("Yield MATRIX ,24,24,24\n{change}\nSHOW ANOVA(Yield,0,2)\n{SHOP}\nSTART 1");
        build_interpreter(&text).run().map_err(|error| error.to_string())
    };
    assert!(run_anova("INITIAL Yield[1,1,1],5").is_ok());
    let error = run_anova("INITIAL Yield[1,1,1],UNSPECIFIED").unwrap_err();
    assert!(error.contains("limited to 1000 parameters"), "{error}");
}

/// Returns the journal of an experiment whose body is `statements`.
fn conduct(statements: &str) -> Vec<String> {
    let mut model = build_interpreter(&format!(
        "{SHOP}\nEXPERIMENT Trial() BEGIN TEMPORARY Count; {statements} END;\nCONDUCT Trial()"
    ));
    model.run().unwrap();
    model.host().0.clone()
}

#[test]
fn names_of_earlier_do_commands_keep_their_values() {
    let journal = conduct(
        r#"DoCommand("INITIAL X$First,5");
        DoCommand("Second EQU 3");
        DoCommand("SHOW X$First");
        DoCommand("Sum VARIABLE X$Third+1");
        DoCommand("INITIAL X$Third,7");
        DoCommand("Fourth VARIABLE 2");
        DoCommand("SHOW V$Sum");
        DoCommand("SHOW X$Third");"#,
    );
    assert_eq!(journal, ["5", "8", "7"]);
}

#[test]
fn replaced_definitions_do_not_count_towards_the_limit() {
    let journal = conduct(
        r#"Count = 1;
        WHILE (Count <= 2600) DO BEGIN
            DoCommand(Catenate("Left VARIABLE ",Count));
            DoCommand("Right VARIABLE 2#V$Left");
            DoCommand("Sizes TABLE V$Right,0,1,2");
            Slot = Count@3+1;
            DoCommand(Catenate("Slot VARIABLE -",Count));
            IF (Count = 30) THEN DoCommand("Kept VARIABLE V$Left+0.5");
            Count = Count + 1;
        END;
        DoCommand("SHOW V$Right");
        DoCommand("SHOW V$Kept");
        DoCommand("SHOW V1#V2+V3");"#,
    );
    assert_eq!(journal, ["5200", "2600.5", &(2598 * 2599 - 2600).to_string()]);
}

#[test]
fn do_command_assigns_a_string_to_a_name_that_only_a_block_reads() {
    let mut model = build_interpreter(
        r#"GENERATE 1
        SAVEVALUE Copy,Code
        TERMINATE 1
        EXPERIMENT Trial() BEGIN
            DoCommand("Code EQU ""007""");
            DoCommand("START 1,NP");
            DoCommand("SHOW X$Copy");
        END;
        CONDUCT Trial()"#,
    );
    model.run().unwrap();
    assert_eq!(model.host().0, ["007"]);
}
