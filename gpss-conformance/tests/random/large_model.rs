//! A model with too many commands, statements and GENERATEs for one function each.

fn format_lines(count: u32, line: impl Fn(u32) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

pub(crate) fn generate_text() -> String {
    let format_element = |number: u32| {
        format!(
            "INITIAL MX$Miles({},{}),{}",
            number / 100 + 1,
            number % 100 + 1,
            number as i32 - 50
        )
    };
    let format_definitions = |number: u32| {
        format!(
            "Rate_{number} EQU {number}.5 \n Store_{number} STORAGE {number} \n Stay_{number} TABLE M1,{number},1,3
             INITIAL LS{number} \n INITIAL X{number},\"text {number}\" \n Sum_{number} VARIABLE V$Sum_{}+Rate_{number}
             Toll_{number} FUNCTION RN1,D2 \n .5,{number}/1,2",
            number - 1
        )
    };
    let format_steps = |number: u32| {
        format!(
            "Step_{number}: Total = Total + {number}; IF ((Total @ 61) = (Seed @ 7)) THEN RETURN -Total;
             IF ((Total @ 7) = 0) THEN GOTO Step_{};",
            number * 37 % 90 + 1
        )
    };
    let format_source = |number: u32| {
        format!(
            "GENERATE {number},1,,2 \n ENTER Store_{number} \n ADVANCE FN$Toll_{number} \n LEAVE Store_{number}
             TABULATE Stay_{number} \n TRANSFER ,Done"
        )
    };
    [
        "Miles MATRIX ,100,100 \n Sum_0 VARIABLE AC1 \n RMULT 7,9 \n",
        &format_lines(9_999, format_element),
        &format_lines(150, format_definitions),
        "PROCEDURE Walk(Seed) BEGIN TEMPORARY Total; Total = Seed; \n",
        &format_lines(90, format_steps),
        "END; \n",
        &format_lines(70, format_source),
        "Done SAVEVALUE Walked+,(Walk(XN1)) \n SAVEVALUE Summed+,V$Sum_150 \n TERMINATE 1
         START 40 \n SHOW X$Walked \n RESET \n START 30,NP \n CLEAR OFF \n START 99 \n",
    ]
    .concat()
}
