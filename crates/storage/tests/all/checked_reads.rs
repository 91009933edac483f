use tellwhy_storage::Error;
use tellwhy_storage::files::{Checksum, Files, Place};
use tempfile::TempDir;

const MIB: u64 = 1 << 20;

#[tokio::test]
async fn a_read_gives_the_bytes_that_were_written_or_fails() {
    let folder = TempDir::new().unwrap();
    let files = Files::open(Place::Folder(folder.path().to_owned())).unwrap();
    let mut random = fastrand::Rng::with_seed(14);
    let size = 3 * MIB + 12_345;
    let mut written = vec![0; size as usize];
    random.fill(&mut written);
    files.expect("file", &Checksum::of(&written));

    for _ in 0..40 {
        let flipped_at = random.u64(..size);
        let mut changed = written.clone();
        changed[flipped_at as usize] ^= 1 << random.u8(..8);
        files.put("file", changed).await.unwrap();

        let start = random.u64(..size);
        let end = random.u64(start + 1..=size);
        let touches_its_block = (start / MIB..=(end - 1) / MIB).contains(&(flipped_at / MIB));
        match files.get_checked_range("file", start..end).await {
            Ok(bytes) => {
                assert!(!touches_its_block && bytes == written[start as usize..end as usize])
            }
            Err(error) => assert!(
                touches_its_block && matches!(error, Error::Damaged(_)),
                "{error}"
            ),
        }
    }
}

#[tokio::test]
async fn a_short_or_missing_file_is_damage() {
    let folder = TempDir::new().unwrap();
    let files = Files::open(Place::Folder(folder.path().to_owned())).unwrap();
    files.expect("file", &Checksum::of(b"all of the file"));
    assert!(matches!(
        files.get_checked_range("file", 0..3).await,
        Err(Error::Damaged(_))
    ));
    files.put("file", b"all of".to_vec()).await.unwrap();
    assert!(matches!(
        files.get_checked_range("file", 0..3).await,
        Err(Error::Damaged(_))
    ));
}
