//! Inputs: how many agents does it take to answer 75% of calls within 20 seconds?

gpss::gpss! {
    /// Times are in seconds.
    model CallCentre(agents: u32 = 10, calls_per_hour: f64 = 120.0) {
        Agents  STORAGE   1                     // the input replaces the 1
        Gap     EQU       (3600 / Calls_Per_Hour)
        Wait    QTABLE    Line,0,5,60

                GENERATE  (Exponential(1,0,Gap))
                QUEUE     Line
                ENTER     Agents
                DEPART    Line
                ADVANCE   (Exponential(1,0,180))
                LEAVE     Agents
                TERMINATE 1
    }
}

fn main() -> Result<(), gpss::Error> {
    let mut centre = CallCentre::seeded(1).calls_per_hour(200.0);
    let mut agents = 10;
    let wait = loop {
        // A setter restarts the model in the same memory, so each run has the same calls.
        agents += 1;
        centre = centre.agents(agents);
        centre.start(100_000)?;
        match centre.tables().wait.quantile(0.75) {
            Some(wait) if wait <= 20.0 => break wait,
            _ => {
                println!("{agents} agents: calls wait {:.0} s", centre.queues().line.mean_wait())
            }
        }
    };
    println!("{agents} agents answer 75% of calls within {wait} s.");
    assert_eq!(agents, 13, "Erlang's C formula predicts 13 agents");

    // A bad value is an error that names the input.
    let error = centre.calls_per_hour(0.0).start(1).expect_err("the gap is a division by 0");
    println!("{error}");
    assert_eq!(error.input(), Some("calls_per_hour"));
    Ok(())
}
