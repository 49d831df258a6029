#![no_main]

use std::io::Write;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    if let Ok(image) = ovenbird::files::read_source(&file) {
        assert!(image.pixels().as_flattened().iter().all(|value| (0.0..=1e28).contains(value)));
    }
});
