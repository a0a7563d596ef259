//! The differences between the default mode and the reproduction of GPSS World.

use gpss::ErrorKind;

use super::harness::Case;

fn get_entries(case: &Case, label: &str) -> u64 {
    case.get_report().block(label).unwrap().entries()
}

#[test]
fn transfer_probability_is_exact_or_rounded_with_a_warning() {
    let (mut default, mut world) = build_both_modes!(
        "
        GENERATE 1
        TRANSFER .0002,Common,Rare
Rare    TERMINATE 1
Common  TERMINATE 1
        START 100000
    "
    );
    default.run().unwrap();
    world.run().unwrap();
    // Poisson counts with means of 20 and 100, within four standard deviations.
    assert!((3..=38).contains(&get_entries(&default, "Rare")));
    assert!((60..=140).contains(&get_entries(&world, "Rare")));
    assert_eq!(default.get_warnings(), [""; 0]);
    world.assert_warned_once("rounds the probability 0.0002");
}

#[test]
fn computed_probability_above_one_must_be_an_integer() {
    let (mut default, mut world) = build_both_modes!(
        "
        GENERATE 1,,,1
        ASSIGN 1,0.1
        TRANSFER (P1#3/0.3),Wrong,Certain ; 1 but for rounding error
Certain TRANSFER (P1#3/0.0003),Wrong,Excess ; 1000 likewise
Excess  TRANSFER (P1#10.1),Done,Done
Done    TERMINATE 1
Wrong   TERMINATE 1
        START 1
    "
    );
    let error = default.run().unwrap_err();
    assert_eq!((error.kind(), error.block()), (ErrorKind::ValueOutOfRange, Some(5)));
    assert!(error.to_string().ends_with("must be an integer, but is 1.01"), "{error}");
    world.run().unwrap();
    assert_block_counts!(world, Done = (1, 0));
}

#[test]
fn removed_owner_that_seizes_again_locks_the_facility_only_in_gpss_world() {
    let (mut default, mut world) = build_both_modes!(
        "
        GENERATE 1,,,1
Again   SEIZE Lathe
        ADVANCE 5
        RELEASE Lathe
        SAVEVALUE Finished,AC1
        TERMINATE
        GENERATE 3,,,1
        FUNAVAIL Lathe,RE,Again
        ADVANCE 10
        FAVAIL Lathe
        TERMINATE
        GENERATE 100
        TERMINATE 1
        START 1
    "
    );
    default.run().unwrap();
    assert_savevalues!(default, Finished = 18);
    world.run().unwrap();
    assert!(world.get_report().savevalue("Finished").is_none());
    world.assert_warned_once("requests facility LATHE again before FAVAIL");
}

#[test]
fn empty_rmult_operand_takes_a_system_number_and_seeds_only_in_gpss_world() {
    let (mut default, mut world) = build_both_modes!(
        "
        GENERATE 1
        TERMINATE 1
        SHOW RN1
        RMULT ,7
        SHOW RN1
        SHOW Late
        RMULT 1,7
        SHOW RN1
        RMULT 10000,7
        SHOW RN1
        START 1
    "
    );
    let (mut undisturbed, _) = build_both_modes!(
        "
        GENERATE 1
        TERMINATE 1
        SHOW RN1
        SHOW RN1
        START 1
    "
    );
    for case in [&mut default, &mut world, &mut undisturbed] {
        case.run().unwrap();
    }
    // Operands A and C to G take 10000 to 10005.
    assert_eq!([&default.get_journal()[2], &world.get_journal()[2]], ["10006"; 2]);
    assert_eq!(default.get_journal()[..2], undisturbed.get_journal());
    assert_eq!(world.get_journal()[0], world.get_journal()[3]);
    assert_eq!(world.get_journal()[1], world.get_journal()[4]);
    assert_ne!(world.get_journal()[0], world.get_journal()[1]);
}

#[test]
fn unassigned_name_as_quantity_is_an_error_or_a_warning() {
    let (mut default, mut world) = build_both_modes!(
        "
Pick    FUNCTION AC1,D2
0,5/9,Missing
Indirect VARIABLE Missing
        GENERATE 1,,,1
        TRANSFER ,TG1
Delay   ADVANCE Missing
        TERMINATE 100
Ending  TERMINATE Missing
Chance  TRANSFER Missing,Delay,Delay
Mean    ADVANCE (Exponential(1,0,Missing))
Stored  ASSIGN 1,Missing
        ADVANCE (2#P1)
Listed  ADVANCE FN$Pick
Formula SPLIT V$Indirect
Early   ADVANCE Later
Limit   TEST L Q$Line,Missing
Total   SAVEVALUE Sum+,Missing
Entity  ASSIGN 2,Missing
        SEIZE P2
        RELEASE P2
        ASSIGN 2,10000
        ADVANCE P2
        TERMINATE 100
        START 1
Later   EQU 5
    "
    );
    let cases =
        ["Delay", "Ending", "Chance", "Mean", "Listed", "Formula", "Early", "Limit", "Total"];
    default.assert_errors(&cases.map(|label| (label, 0, ErrorKind::NameAsValue)));
    default.assert_errors(&[("Stored", 1, ErrorKind::NameAsValue)]);
    let start_at = |case: &mut Case, label| {
        let block = case.get_report().block(label).unwrap().number();
        case.apply_to_both(|model| {
            model.restart();
            model.start(block.into()).map(|_| model.clock())
        })
    };
    assert_eq!(start_at(&mut default, "Entity"), Ok(10001.0));
    // PICK and INDIRECT have the first two system numbers.
    assert_eq!(start_at(&mut world, "Delay"), Ok(10003.0));
    world.assert_warned_once("MISSING has no value, so GPSS World uses its system number, 10002");
}

#[test]
fn utilization_is_over_the_time_weighted_capacity() {
    let (mut default, mut world) = build_both_modes!(
        "
Crew    STORAGE 4
        GENERATE ,,,1
        ENTER Crew,2
        ADVANCE 1000
        TERMINATE
        GENERATE 10
        TERMINATE 1
        START 1
Crew    STORAGE 2
        START 3
        SHOW SR$Crew
        RESET
        START 1
        SHOW SR$Crew
Crew    STORAGE 8
        START 1
        SHOW SR$Crew
    "
    );
    default.run().unwrap();
    world.run().unwrap();
    // 80 / (40 + 60), then 20 / 20, then 40 / (20 + 80).
    assert_eq!(default.get_journal(), ["800", "1000", "400"]);
    assert_eq!(world.get_journal(), ["1000", "1000", "250"]);
    world.assert_warned_once("the capacity of storage CREW changes");
}

#[test]
fn partly_numeric_text_is_an_error_or_a_warning() {
    let (mut default, mut world) = build_both_modes!(
        r#"
        INITIAL X$Text,"1,5"
        GENERATE 1,,,1
        TRANSFER ,TG1
Comma   SAVEVALUE Sum+,X$Text
        TERMINATE 100
Spaced  ADVANCE "1 000"
Quoted  ADVANCE (Value("""7"""))
Decimal ADVANCE (Value(X$Text))
Words   TEST E "yes","no"
Length  SAVEVALUE 1,(Left("abc","2x"))
Unit    SAVEVALUE Sum,(Value("12kg")+" 3.5 ")
        TERMINATE 100
        START 3
    "#
    );
    let error = default.run().unwrap_err();
    assert!(error.to_string().ends_with("the string `1,5` is not a number"), "{error}");
    let cases = ["Comma", "Spaced", "Quoted", "Decimal", "Words", "Length"];
    default.assert_errors(&cases.map(|label| (label, 0, ErrorKind::NotANumber)));
    default.apply_to_both(|model| (model.restart(), model.start(10))).1.unwrap();
    assert_savevalues!(default, Sum = 15.5);
    world.run().unwrap();
    assert_savevalues!(world, Sum = 1);
    world.assert_warned_once("`1,5` is not a number, and GPSS World reads it as 1");
}

#[test]
fn stream_error_ends_the_run_unless_the_model_handles_it() {
    let (mut default, mut world) = build_both_modes!(
        r#"
PROCEDURE Drop() Write(9,"x");
PROCEDURE Unread() BEGIN TEMPORARY Code; Code = Write(9,"x"); END;
PROCEDURE Checked() BEGIN TEMPORARY Code; Code = Write(9,"x"); RETURN Code; END;
        GENERATE 1,,,1
        TRANSFER ,TG1
Writing WRITE "x",9
        TERMINATE 100
Reading READ 1,9
Seeking SEEK 1,9
Closing CLOSE Ignored,9
Dropped PLUS (Drop())
Stored  PLUS (Unread())
Line    ASSIGN 1,(Read(9))
Past    OPEN (""),8
        READ 1,8
Handled WRITE "x",9,Taken
Taken   CLOSE ,9 ; it repeats the error that has been handled
        CLOSE Code,7
        SAVEVALUE Codes,(100#P$Code+Checked())
        TERMINATE 100
        START 3
    "#
    );
    let error = default.run().unwrap_err();
    assert!(error.to_string().ends_with("data stream 9 is not open"), "{error}");
    let cases = ["Writing", "Reading", "Seeking", "Closing", "Dropped", "Stored", "Line"];
    default.assert_errors(&cases.map(|label| (label, 0, ErrorKind::Io)));
    default.assert_errors(&[("Past", 1, ErrorKind::Io)]);
    default.apply_to_both(|model| (model.restart(), model.start(13))).1.unwrap();
    assert_savevalues!(default, Codes = 4332);
    world.run().unwrap();
    world.assert_warned_once("data stream 9 is not open; GPSS World ignores this error");
}

#[test]
fn related_streams_produce_one_warning() {
    let (mut default, mut world) = build_both_modes!(
        "
        GENERATE (Exponential(3,0,10))
        ADVANCE (Exponential(6,0,5))
        TERMINATE 1
        RMULT 1,1,104729,1,1,15485863
        START 10
        RMULT 1,1,3,1,1,6
        START 10
        START 10
    "
    );
    default.run().unwrap();
    assert_eq!(default.get_warnings(), [""; 0]);
    world.apply_to_both(|model| model.run_until(50.0)).unwrap();
    assert_eq!(world.get_warnings(), [""; 0]);
    world.run().unwrap();
    world.assert_warned_once("random stream 3 and random stream 6 have related seeds");
}
