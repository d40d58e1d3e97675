use crate::number::with_unit;

pub fn files(count: u64) -> String {
    with_unit(count, "files")
}
