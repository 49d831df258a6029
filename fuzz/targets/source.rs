#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(file) = ovenbird::files::SourceFile::from_bytes(bytes.to_vec(), None) {
        let values = file.image.pixels().as_flattened();
        assert!(values.iter().all(|value| (0.0..=1e28).contains(value)));
        assert!(file.image.tilt().is_finite());
    }
});
