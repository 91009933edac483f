//! Sessions, links, keys and a locked account, as the days pass.

use std::time::Duration;

use tellwhy_api::{Acceptance, NewInvitation, NewKey};
use tellwhy_model::{Role, Time};
use tellwhy_store::Error;

use crate::owner;
use crate::site::Site;

const PASSWORD: &str = "a long enough password";
const DAY: Duration = Duration::from_secs(86_400);

#[tokio::test]
async fn each_ends_when_its_time_has_passed() {
    let site = Site::new().await;
    let store = site.open().await;
    let admin = store.admin(owner());
    let invite = async |email: &str| {
        let invitation = NewInvitation {
            email: email.into(),
            role: Role::Text,
            tenant: None,
        };
        Acceptance {
            token: admin
                .invite(invitation)
                .await
                .unwrap()
                .path
                .replace("/join#", ""),
            name: Some("Reviewer".into()),
            password: Some(PASSWORD.into()),
            email: None,
        }
    };
    let (person, _) = store
        .accept_invitation(invite("first@example.com").await, None, "")
        .await
        .unwrap();
    let unused = invite("second@example.com").await;
    let session = store.sign_in(&person, "", "", 2 * DAY).await.unwrap();
    let expires_time = Some(Time(store.now().0 + 2 * DAY.as_nanos() as i64));
    let key = NewKey {
        name: "key".into(),
        role: Role::Text,
        tenant: None,
        expires_time,
    };
    let key = admin.create_api_key(key).await.unwrap().key;
    let of_key = store.sign_in_with_key(&key, "", 30 * DAY).await.unwrap();
    let try_from = async |address, password| {
        store
            .person_with_password(&person.email, password, address)
            .await
    };
    for _ in 0..10 {
        assert!(try_from("stranger", "wrong").await.unwrap().is_none());
    }
    assert!(matches!(
        try_from("stranger", PASSWORD).await,
        Err(Error::TooManyAttempts(_))
    ));
    assert!(try_from("home", PASSWORD).await.unwrap().is_some());

    let alive = async || {
        [
            store.session_with(&session).await.unwrap().is_some(),
            store.caller_with(&key).await.unwrap().is_some(),
            store.session_with(&of_key).await.unwrap().is_some(),
            store.open_invitation(&unused.token).await.is_ok(),
        ]
    };
    site.pass_days(1);
    assert!(try_from("stranger", PASSWORD).await.unwrap().is_some());
    assert_eq!(alive().await, [true; 4]);
    site.pass_days(2);
    assert_eq!(alive().await, [false, false, false, true]);
    site.pass_days(5);
    assert_eq!(alive().await, [false; 4]);
}
