#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(view) = ovenbird::environment::deserialise(bytes) {
        let texels: usize = view.named_cubes().map(|(_, cube)| cube.bytes().len()).sum();
        assert!(texels < bytes.len());
        drop(view.check_values());
    }
});
