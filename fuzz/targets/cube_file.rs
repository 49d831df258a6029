#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(file) = ovenbird::files::CubeFile::from_bytes(bytes) {
        assert!(file.levels.windows(2).all(|pair| pair[0].size() == 2 * pair[1].size()));
    }
});
