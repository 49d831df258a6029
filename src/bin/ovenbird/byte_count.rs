//! Numbers of bytes, as people type and read them.

/// `500k`, `1.5 MB` or `512KiB`.
pub fn parse(text: &str) -> Result<u64, &'static str> {
    let bytes = text.trim().parse::<bytesize::ByteSize>();
    bytes.map(|bytes| bytes.as_u64()).map_err(|_| "expected a size such as 500k, 1.5MB or 512KiB")
}

/// In units of 1000.
pub fn show(bytes: u64) -> String {
    bytesize::ByteSize(bytes).display().si().to_string()
}
