gpss::gpss! {
    model Names(doctros: u32 = 2) {
        Doctors STORAGE 2
        First GENERATE 10
        Admit ENTER Doctors
        ADVANCE P$Days
        LEAVE Doctors
        TERMINATE 1
    }
    host {
        entry admitt;
        entry first;
        entry admit(day: u32);
        savevalue stock;
    }

    model Calls {
        GENERATE (Gap(1,2))
        ADVANCE (Gaps())
        TERMINATE 1
    }
    host { fn gap(hour: u8) -> f64; }

    #[gpss(inline, capacity = 100_000)]
    model Large {
        GENERATE 1
        ADVANCE 5
        TERMINATE 1
    }
}

fn gap(hour: u8) -> f64 {
    hour.into()
}

fn main() {
    _ = Names::seeded(1).doctros(3).admit(1);
}
