//! Files that fail or stall at one step of ingest, settling, compaction, retention or rotation lose
//! nothing and double nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use object_store::path::Path;
use object_store::*;
use tellwhy_model::Records;
use tellwhy_store::{Store, Subject};

use crate::{Site, accept, contents, owner, traffic};

#[derive(Clone, Copy, Debug)]
enum Fault {
    Once,
    /// Every later step fails too, and then the store is opened anew.
    Crash,
    /// Its caller gives up meanwhile.
    Stall,
}

/// Each request is two steps: before it is made, and after.
#[derive(Debug)]
struct Steps {
    taken: AtomicU32,
    fault: Option<(u32, Fault)>,
}

impl Steps {
    async fn take(&self) -> Result<()> {
        match (self.taken.fetch_add(1, SeqCst), self.fault) {
            (step, Some((at, Fault::Stall))) if step == at => {
                tokio::time::sleep(Duration::from_millis(300)).await
            }
            (step, Some((at, fault)))
                if step == at || (step > at && matches!(fault, Fault::Crash)) =>
            {
                return Err(Error::Generic {
                    store: "test",
                    source: "a planted fault".into(),
                });
            }
            _ => {}
        }
        Ok(())
    }

    async fn around<T>(&self, request: impl Future<Output = Result<T>>) -> Result<T> {
        self.take().await?;
        let result = request.await;
        self.take().await.and(result)
    }
}

#[derive(Debug)]
struct Faulty(Arc<dyn ObjectStore>, Arc<Steps>);

impl std::fmt::Display for Faulty {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

#[async_trait::async_trait]
impl ObjectStore for Faulty {
    async fn put_opts(
        &self,
        path: &Path,
        payload: PutPayload,
        options: PutOptions,
    ) -> Result<PutResult> {
        self.1.around(self.0.put_opts(path, payload, options)).await
    }

    async fn put_multipart_opts(
        &self,
        path: &Path,
        options: PutMultipartOptions,
    ) -> Result<Box<dyn MultipartUpload>> {
        self.1
            .around(self.0.put_multipart_opts(path, options))
            .await
    }

    /// A read changes nothing, so it is one step.
    async fn get_opts(&self, path: &Path, options: GetOptions) -> Result<GetResult> {
        if !options.head {
            self.1.take().await?;
        }
        self.0.get_opts(path, options).await
    }

    fn delete_stream(
        &self,
        paths: BoxStream<'static, Result<Path>>,
    ) -> BoxStream<'static, Result<Path>> {
        let files = self.0.clone();
        let steps = self.1.clone();
        let delete = move |path: Path| {
            let files = files.clone();
            let steps = steps.clone();
            async move { steps.around(files.delete(&path)).await.map(|()| path) }
        };
        paths.and_then(delete).boxed()
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        self.0.list(prefix)
    }

    async fn list_with_delimiter(&self, prefix: Option<&Path>) -> Result<ListResult> {
        self.0.list_with_delimiter(prefix).await
    }

    async fn copy_opts(&self, from: &Path, to: &Path, options: CopyOptions) -> Result<()> {
        self.1.around(self.0.copy_opts(from, to, options)).await
    }
}

/// Gives what was not acknowledged.
async fn work(store: &Store, patience: Duration) -> Vec<Records> {
    let mut refused = Vec::new();
    let admin = store.admin(owner());
    for number in 0..8 {
        let records = traffic::span(
            number % 5 + 1,
            number + 1,
            number / 5,
            [number % 2 + 2, number, number / 2, number],
        );
        if !matches!(
            tokio::time::timeout(patience, store.accept(&owner(), records.clone())).await,
            Ok(Ok(()))
        ) {
            refused.push(records);
        }
        _ = tokio::time::timeout(patience, store.settle_all()).await;
    }
    _ = tokio::time::timeout(patience, store.compact()).await;
    _ = store.expire().await;
    _ = admin
        .rotate_keys(Some(crate::site::MASTER_KEY.parse().unwrap()), true)
        .await;
    refused
}

/// What can be read in the end, and how many steps it took.
async fn outcome(fault: Option<(u32, Fault)>) -> (Vec<String>, u32) {
    let site = Site::new().await;
    let steps = Arc::new(Steps {
        taken: 0.into(),
        fault,
    });
    let shared = steps.clone();
    let opened = site
        .open_behind(Some(Arc::new(move |files| {
            Arc::new(Faulty(files, shared.clone()))
        })))
        .await;
    let patience = Duration::from_millis(if matches!(fault, Some((_, Fault::Stall))) {
        200
    } else {
        100_000
    });
    let mut store = match opened {
        Ok(store) => store,
        Err(_) => site.open().await,
    };
    let refused = work(&store, patience).await;
    let taken = steps.taken.load(SeqCst);
    if matches!(fault, Some((_, Fault::Crash))) {
        // With its files failing, this only gives up its leases, which would otherwise have to run
        // out.
        _ = store.close().await;
        drop(store);
        store = site.open().await;
    } else {
        steps.taken.store(1 << 30, SeqCst);
    }
    for records in refused {
        accept(&store, records).await;
    }
    let contents = contents(&store).await;
    assert!(
        store.admin(owner()).verify(false).await.unwrap().sound,
        "{fault:?}"
    );
    (contents, taken)
}

/// `TELLWHY_TEST_EVERY_STEP=1` tries each step in each way, where this takes a seeded sample.
#[tokio::test]
async fn a_fault_at_any_step_changes_nothing_in_the_end() {
    let (expected, steps) = outcome(None).await;
    let mut random = fastrand::Rng::with_seed(9);
    let mut faults: Vec<_> = (0..steps)
        .flat_map(|step| [Fault::Once, Fault::Crash, Fault::Stall].map(|fault| (step, fault)))
        .collect();
    random.shuffle(&mut faults);
    for fault in faults
        .into_iter()
        .take(if std::env::var_os("TELLWHY_TEST_EVERY_STEP").is_some() {
            usize::MAX
        } else {
            30
        })
    {
        assert!(
            outcome(Some(fault)).await.0 == expected,
            "{fault:?} of {steps} steps"
        );
    }
}

#[tokio::test]
async fn an_erasure_that_a_crash_breaks_off_is_finished_before_the_audit_log_says_so() {
    const ANOTHER_USER: u8 = 9;
    let of_user = |trace: u8| {
        let mut records = traffic::span(trace, 1, 0, [1, 0, 0, 0]);
        let user = if trace == ANOTHER_USER { "bob" } else { "ada" };
        records.spans[0]
            .attributes
            .edit(|entries| entries.push(("user.id".into(), user.into())));
        records
    };
    let says_erased = async |store: &Store| {
        let entries = store
            .admin(owner())
            .audit_log(&tellwhy_model::AuditQuery::latest(100))
            .await
            .unwrap()
            .entries;
        entries
            .into_iter()
            .find(|entry| entry.action == "erase_user")
            .map(|entry| entry.detail)
    };
    let mut crashes = 0;
    for step in (0..).step_by(17) {
        let site = Site::new().await;
        let store = site.open().await;
        for trace in [1, 2, ANOTHER_USER, 3] {
            accept(&store, of_user(trace)).await;
            store.settle_all().await.unwrap();
        }
        store.close().await.unwrap();
        drop(store);

        let steps = Arc::new(Steps {
            taken: 0.into(),
            fault: Some((step + 5, Fault::Crash)),
        });
        let store = site
            .open_behind(Some(Arc::new(move |files| {
                Arc::new(Faulty(files, steps.clone()))
            })))
            .await
            .unwrap();
        if store
            .admin(owner())
            .erase(Subject::User("ada".into()), false)
            .await
            .is_ok()
        {
            break;
        }
        crashes += 1;
        assert_eq!(says_erased(&store).await, None);
        _ = store.close().await;
        drop(store);

        let store = site.open().await;
        store.admin(owner()).verify(false).await.unwrap();
        assert!(
            says_erased(&store).await.unwrap().ends_with("3 traces"),
            "at step {step}"
        );
        let left = contents(&store).await.concat();
        assert!(
            left.contains("bob") && !left.contains("\"ada\""),
            "at step {step}"
        );
    }
    assert!(crashes > 1);
}
