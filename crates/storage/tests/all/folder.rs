use tellwhy_storage::folder::{FORMAT, Folder, Opened};
use tempfile::TempDir;

use crate::held;

#[test]
fn one_process_holds_a_folder_at_a_time() {
    let place = TempDir::new().unwrap();
    let first = held(place.path());
    assert!(matches!(Folder::open(place.path()), Ok(Opened::Busy)));
    drop(first);
    held(place.path());
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let place = TempDir::new().unwrap();
    std::fs::write(place.path().join("FORMAT"), (FORMAT + 1).to_string()).unwrap();
    assert!(
        Folder::open(place.path())
            .unwrap_err()
            .to_string()
            .contains("upgrade tellwhy")
    );
    assert_eq!(place.path().read_dir().unwrap().count(), 1);
}
