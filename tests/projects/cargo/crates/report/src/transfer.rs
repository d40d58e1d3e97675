pub fn seconds_left(bytes: u64, bytes_per_second: u64) -> u64 {
    bytes.div_ceil(bytes_per_second)
}
