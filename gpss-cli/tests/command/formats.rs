//! The JSON and CSV output of a single run.

use serde_json::json;

use crate::{run_model, run_model_as_json};

const DATA_MODEL: &str = r#"
Grid  MATRIX ,2,3
Times TABLE M1,2,2,3
      INITIAL MX$Grid(2,1),7
      INITIAL X$Code,"007"
      INITIAL X$Sum,"=1+2,""a"""
      INITIAL X$Debt,-5
      GENERATE 10
      SEIZE 1
      ADVANCE 3
      RELEASE 1
      TABULATE Times
      TERMINATE 1
      START 2
      SHOW X$Debt
      SHOW X$Code
"#;

#[test]
fn json_distinguishes_strings_from_numbers() {
    let report = &run_model_as_json(DATA_MODEL, &[])["reports"][0];
    assert_eq!(report["facilities"][0]["name"], "1");
    assert_eq!(report["facilities"][0]["average_time"], 3.0);
    assert_eq!(report["savevalues"][0], json!({ "name": "CODE", "value": "007", "retry": 0 }));
    assert_eq!(report["matrices"][0]["elements"][3], json!({ "index": [2, 1], "value": 7.0 }));
    assert_eq!(report["tables"][0]["classes"][0]["low"], json!(null));
}

#[test]
fn csv_has_a_row_per_statistic_and_escapes_formulas() {
    run_model(DATA_MODEL, &["--format", "csv"])
        .assert_status(0)
        .assert_stdout_contains("file,report,section,name,index,figure,value,text\n")
        .assert_stdout_contains("m.gps,1,clock,,,end_time,23.0,\n")
        .assert_stdout_contains("m.gps,1,tables,TIMES,2,frequency,2,\n")
        .assert_stdout_contains("m.gps,1,matrices,GRID,\"[2,1]\",value,7.0,\n")
        .assert_stdout_contains("m.gps,1,savevalues,DEBT,,value,-5.0,\n")
        .assert_stdout_contains("m.gps,1,savevalues,SUM,,value,,\"'=1+2,\"\"a\"\"\"\n")
        .assert_stdout_contains("m.gps,,journal,,1,line,-5,\n")
        .assert_stdout_contains("m.gps,,journal,,2,line,,007\n");
}
