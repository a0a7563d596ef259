//! The default mode, and `--gpss-world`.

use crate::{SHOP_MODEL, TestDirectory, run_model, run_model_as_json};

const RANDOM_MODEL: &str = "GENERATE (Uniform(1,0,1000))\nTERMINATE 1\nSTART 1\n";

#[test]
fn default_seed_is_zero_and_gpss_world_flag_reproduces_its_digits() {
    assert_eq!(
        run_model_as_json(RANDOM_MODEL, &[]),
        run_model_as_json(RANDOM_MODEL, &["--seed", "0"])
    );
    assert_ne!(
        run_model_as_json(RANDOM_MODEL, &[]),
        run_model_as_json(RANDOM_MODEL, &["--seed", "1"])
    );
    assert_eq!(
        run_model(RANDOM_MODEL, &["--gpss-world"])
            .assert_status(0)
            .assert_stdout_contains("842.366")
            .stderr,
        ""
    );
    run_model(RANDOM_MODEL, &["--gpss-world", "--seed", "1"]).assert_status(2);
    run_model(RANDOM_MODEL, &["--gpss-world", "--replications", "5"])
        .assert_status(2)
        .assert_stderr_contains("`--gpss-world`");
}

#[test]
fn diff_reproduces_gpss_world() {
    let report = run_model(RANDOM_MODEL, &["--gpss-world"]).stdout;
    let directory = TestDirectory::with_files(&[("m.gps", RANDOM_MODEL), ("m.txt", &report)]);
    directory.run_gpss(&["diff", "m.gps", "m.txt"]).assert_status(0);
    directory.run_gpss(&["diff", "m.gps", "m.txt", "--seed", "0"]).assert_status(4);
}

#[test]
fn binary_model_in_default_mode_prints_one_note() {
    let directory = TestDirectory::with_files(&[("plain.gps", SHOP_MODEL)]);
    let rtf = format!("{{\\rtf1 {}}}", SHOP_MODEL.replace('\n', "\\par "));
    directory.write_file("m.gps", [&[0xD3, 0x07, 0, 0], rtf.as_bytes()].concat());
    let get_stderr = |arguments: &[&str]| {
        directory.run_gpss(&[&["run", "--start", "1"], arguments].concat()).assert_status(0).stderr
    };
    let note = get_stderr(&["m.gps"]);
    assert!(note.contains("--gpss-world") && note.lines().count() == 1, "{note}");
    assert_eq!(get_stderr(&["m.gps", "--gpss-world"]) + &get_stderr(&["plain.gps"]), "");
}

#[test]
fn default_streams_are_independent() {
    // M/M/1 at load 0.8 has a mean wait of 16 here. With GPSS World's streams 1 and 2 it is near 15.
    for (arrivals, service) in [(1, 2), (2, 4), (3, 3)] {
        let model = format!(
            "GENERATE (Exponential({arrivals},0,5))\nQUEUE Line\nSEIZE Desk\nDEPART Line\n\
             ADVANCE (Exponential({service},0,4))\nRELEASE Desk\nTERMINATE 1\nSTART 400000"
        );
        let wait = run_model_as_json(&model, &[])["reports"][0]["queues"][0]["mean_wait"]
            .as_f64()
            .unwrap();
        assert!((wait - 16.0).abs() < 0.8, "streams {arrivals} and {service}: {wait}");
    }
}
