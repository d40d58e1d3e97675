pub mod count;
pub mod number;
pub mod size;
pub mod time;
