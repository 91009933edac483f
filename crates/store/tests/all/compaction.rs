//! Compaction changes the files, and nothing that can be read.

use tempfile::TempDir;

use crate::{accept, contents, open, owner, traffic};

#[tokio::test]
async fn many_segments_become_one_with_the_same_contents() {
    let folder = TempDir::new().unwrap();
    let files = || folder.path().join("segments/1").read_dir().unwrap().count();
    let store = open(&folder).await;
    for number in 0..24 {
        accept(&store, traffic::span(number % 12 + 1, number + 1, number / 12, [number, number / 2, 0, number / 4]))
            .await;
        store.settle_all().await.unwrap();
    }
    let before = contents(&store).await;
    assert!(files() >= 24 * 3);
    while store.compact().await.unwrap() {}
    store.close().await.unwrap();
    drop(store);

    let store = open(&folder).await;
    assert_eq!((contents(&store).await, files()), (before, 4));
    assert_eq!(
        store
            .reader(owner())
            .await
            .unwrap()
            .traces(&[], Some("question 1"), tellwhy_store::Page { limit: 100, ..Default::default() })
            .await
            .unwrap()
            .traces
            .len(),
        6
    );
}
