pub fn with_unit(value: u64, unit: &str) -> String {
    format!("{} {unit}", itoa::Buffer::new().format(value))
}
