#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A headerless map is known by its name, and any other by its content.
    for name in ["map.r16", "map.tif"] {
        drop(ovenbird::files::ElevationReading::default().read_bytes(name, bytes.to_vec()));
    }
});
