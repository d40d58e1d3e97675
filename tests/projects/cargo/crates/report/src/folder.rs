pub fn total(sizes: &[u64]) -> u64 {
    sizes.iter().sum()
}
