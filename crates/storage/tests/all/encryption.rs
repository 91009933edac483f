use tellwhy_storage::catalog::{Catalog, ProjectId, Purpose};
use tellwhy_storage::encryption::Keys;
use tempfile::TempDir;

use crate::held;

#[tokio::test]
async fn a_tenants_text_outlasts_a_rotation_and_not_the_end_of_its_key() {
    let place = TempDir::new().unwrap();
    let folder = held(place.path());
    let catalog = Catalog::in_folder(&folder).await.unwrap();
    let keys = Keys::open(&folder, &catalog, None).await.unwrap();
    let acme = keys
        .for_text(ProjectId::DEFAULT, Some("acme"))
        .await
        .unwrap();
    let rival = keys
        .for_text(ProjectId::DEFAULT, Some("rival"))
        .await
        .unwrap();
    let encrypted = acme.seal(b"words".to_vec()).unwrap();
    assert_eq!(rival.open(&encrypted), None);

    keys.rotate_master(&folder, None).await.unwrap();
    let keys = Keys::open(&folder, &catalog, None).await.unwrap();
    let reopened = keys.get(acme.id).await.unwrap().unwrap();
    assert_eq!(reopened.open(&encrypted).unwrap(), b"words");

    keys.destroy(Purpose::Text, |_, name| name.owner == "acme")
        .await
        .unwrap();
    assert!(keys.get(acme.id).await.unwrap().is_none());
    assert!(keys.get(rival.id).await.unwrap().is_some());
}

#[tokio::test]
async fn a_damaged_key_is_named_and_new_text_gets_another() {
    let place = TempDir::new().unwrap();
    let folder = held(place.path());
    let catalog = Catalog::in_folder(&folder).await.unwrap();
    let keys = Keys::open(&folder, &catalog, None).await.unwrap();
    let damaged = keys
        .for_text(ProjectId::DEFAULT, Some("acme"))
        .await
        .unwrap()
        .id;
    catalog
        .rewrap_keys(&[(damaged, "AAAA".into())])
        .await
        .unwrap();

    let keys = Keys::open(&folder, &catalog, None).await.unwrap();
    assert_ne!(
        keys.for_text(ProjectId::DEFAULT, Some("acme"))
            .await
            .unwrap()
            .id,
        damaged
    );
    let [(id, name)] = &keys.damaged().await.unwrap()[..] else {
        panic!("one key is damaged")
    };
    assert_eq!((*id, name.owner.as_str()), (damaged, "acme"));
}
