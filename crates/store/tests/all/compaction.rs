//! Compaction changes the files, and nothing that can be read.

use crate::{Site, accept, contents, owner, traffic};

#[tokio::test]
async fn many_segments_become_one_with_the_same_contents() {
    let site = Site::new().await;
    let store = site.open().await;
    for number in 0..24 {
        accept(
            &store,
            traffic::span(
                number % 12 + 1,
                number + 1,
                number / 12,
                [number, number / 2, 0, number / 4],
            ),
        )
        .await;
        store.settle_all().await.unwrap();
    }
    let before = contents(&store).await;
    assert_eq!(store.status().await.unwrap().segments, 24);
    while store.compact().await.unwrap() {}
    store.close().await.unwrap();
    drop(store);

    let store = site.open().await;
    assert_eq!(
        (
            contents(&store).await,
            store.status().await.unwrap().segments
        ),
        (before, 1)
    );
    assert_eq!(
        store
            .reader(owner())
            .await
            .unwrap()
            .searching(Some("question 1"))
            .await
            .unwrap()
            .traces(
                &[],
                tellwhy_store::Page {
                    limit: 100,
                    ..Default::default()
                }
            )
            .await
            .unwrap()
            .traces
            .len(),
        6
    );
}

#[tokio::test]
async fn a_trickle_leaves_few_files() {
    let site = Site::in_folder();
    let store = site.open().await;
    for number in 1..=250 {
        accept(&store, traffic::span(number, 1, 0, [1, 0, 0, 0])).await;
        store.settle_all().await.unwrap();
        store.compact().await.unwrap();
        assert!(store.status().await.unwrap().segments <= 16);
    }
    store.close().await.unwrap();
    assert!(
        site.folder
            .path()
            .join("segments/1")
            .read_dir()
            .unwrap()
            .count()
            <= 16 * 4
    );
}
