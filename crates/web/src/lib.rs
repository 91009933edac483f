//! The web app's files, by their paths. `build.rs` makes them from `web/`.

pub static FILES: &[(&str, &[u8])] = &include!(concat!(env!("OUT_DIR"), "/files.rs"));
