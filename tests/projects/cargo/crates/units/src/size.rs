use crate::number::with_unit;

pub fn kilobytes(bytes: u64) -> String {
    with_unit(bytes / 1000, "kB")
}
