fn main() {
    // `sqlx::migrate!` embeds the migrations, and cannot tell Cargo that it did.
    println!("cargo::rerun-if-changed=../../migrations");
}
