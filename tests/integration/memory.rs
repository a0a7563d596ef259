//! Sharing a model between threads, and running out of address space.

use std::sync::{Arc, RwLock};

use gpss::gpss;

gpss! {
    model Cluster(nodes: u32 = 4) {
        GENERATE  (Exponential(1,0,1))
        SELECT MIN Node,1,Nodes,,Q
        QUEUE     P$Node
        SEIZE     P$Node
        ADVANCE   (Exponential(2,0,3))
        RELEASE   P$Node
        DEPART    P$Node
        TERMINATE 1
    }
}

#[test]
fn threads_read_one_model_concurrently() {
    let shared = Arc::new(RwLock::new(Cluster::seeded(1)));
    shared.write().unwrap().start(100).unwrap();
    let expected = shared.read().unwrap().clone().report().to_string();
    let readers = [shared.clone(), shared]
        .map(|shared| std::thread::spawn(move || shared.read().unwrap().report().to_string()));
    assert!(readers.into_iter().all(|reader| reader.join().unwrap() == expected));
}

/// Runs in a child process, since the limit applies to the whole of one.
#[cfg(target_os = "linux")]
#[test]
fn models_run_or_fail_cleanly_in_limited_address_space() {
    const IS_CHILD: &str = "GPSS_TEST_ADDRESS_SPACE";
    if std::env::var_os(IS_CHILD).is_none() {
        let script = r#"ulimit -v 4000000 && exec "$0" limited_address_space"#;
        let mut command = std::process::Command::new("sh");
        command.args(["-c", script]).arg(std::env::current_exe().unwrap()).env(IS_CHILD, "1");
        let output = command.output().unwrap();
        return assert!(
            String::from_utf8_lossy(&output.stdout).contains(" 1 passed"),
            "{output:?}"
        );
    }
    let mut models = Vec::from_iter((0..200).map(Cluster::seeded));
    for model in &mut models {
        model.start(100).unwrap();
    }
    let error = (0..200).map(Cluster::try_seeded).collect::<Result<Vec<_>, _>>().unwrap_err();
    assert!(error.to_string().contains("capacity"), "{error}");
    #[cfg(feature = "experiments")]
    {
        let results = gpss::Experiment::new(|| Cluster::seeded(0)).count(100).replications(4).run();
        assert!(results.is_ok(), "{results:?}");
    }
    drop(models);
    Cluster::try_seeded(0).unwrap();
}
