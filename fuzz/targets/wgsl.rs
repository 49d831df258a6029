#![no_main]

libfuzzer_sys::fuzz_target!(|code: &str| drop(ovenbird::terrain::WgslBuilder::new(code)));
