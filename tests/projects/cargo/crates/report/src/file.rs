pub fn line(name: &str, bytes: u64) -> String {
    format!("{name}: {}", units::size::kilobytes(bytes))
}

#[test]
fn a_line_shows_the_size() {
    assert_eq!(line("photo.jpg", 500_000), "photo.jpg: 500 kB");
}
