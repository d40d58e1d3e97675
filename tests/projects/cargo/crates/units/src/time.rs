use crate::number::with_unit;

pub fn seconds(seconds: u64) -> String {
    with_unit(seconds, "s")
}
