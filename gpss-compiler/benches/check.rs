//! Measures the time to check and plan a model of 5,000 blocks.

use std::fmt::Write;
use std::time::Instant;

use gpss_compiler::{File, Options, compile};

/// Generates stages of ten blocks. If `has_branches` is true, a stage seizes conditionally and can
/// jump back, so that the analysis must trace every path to pair SEIZE with RELEASE.
fn generate_model(has_branches: bool) -> Result<String, std::fmt::Error> {
    let mut text = String::from("GENERATE (Exponential(1,0,100))\nASSIGN Kind,(RN1@2)\n");
    for stage in 0..500 {
        writeln!(text, "In{stage} QUEUE Line{stage}")?;
        if has_branches {
            writeln!(
                text,
                "TEST E P$Kind,1,Work{stage}\nSEIZE Desk{stage}\nWork{stage} DEPART Line{stage}\nADVANCE 5,2"
            )?;
            writeln!(
                text,
                "TEST E P$Kind,1,Done{stage}\nRELEASE Desk{stage}\nDone{stage} SAVEVALUE Sum{stage}+,1\nMARK"
            )?;
            writeln!(text, "TRANSFER .01,,In{}", stage / 2)?;
        } else {
            writeln!(
                text,
                "SEIZE Desk{stage}\nDEPART Line{stage}\nASSIGN Work,(Uniform(2,1,9))\nADVANCE P$Work\nRELEASE Desk{stage}"
            )?;
            writeln!(
                text,
                "SAVEVALUE Sum{stage}+,P$Work\nMARK\nPRIORITY P$Kind\nTRANSFER .1,,In{stage}"
            )?;
        }
    }
    Ok(text + "TERMINATE 1\nSTART 100\n")
}

fn main() -> std::fmt::Result {
    for (name, has_branches) in [("plain", false), ("tangled", true)] {
        let (text, start) = (generate_model(has_branches)?, Instant::now());
        let compilation = compile(File::from_text(name, &text, ""), &Options::default());
        let blocks = compilation.plan.map_or(0, |plan| plan.blocks.len());
        println!(
            "{name:8} {blocks} blocks, {} diagnostics: {} ms",
            compilation.diagnostics.len(),
            start.elapsed().as_millis()
        );
    }
    Ok(())
}
