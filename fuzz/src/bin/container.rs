//! Any bytes, with or without the header of a GPSS World file, decode to text or return an error.

#![no_main]

use gpss_compiler::{Encoding, File};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for header in [&b""[..], b"\xD3\x07\0\0", b"\xD3\x07\0\0{\\rtf1"] {
        let bytes = [header, bytes].concat();
        if let Ok(file) = File::from_reader("model", &*bytes, "", Encoding::default()) {
            assert!(file.text.len() <= 3 * bytes.len() && !file.text.contains('\r'));
        }
    }
});
