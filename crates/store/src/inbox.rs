//! Where acknowledged records wait to be settled.
//!
//! A file is `inbox/<time>-<key id>`: [`MAGIC`], then the sealed, compressed entries of the requests that shared its
//! write. It is deleted when all its traces are in segments. After a crash it is simply read again, since a record that
//! is settled twice counts once.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tellwhy_model::{FlatRecords, Records, Time};
use tokio::sync::oneshot;

use crate::catalog::{KeyId, Purpose};
use crate::keys::Seal;
use crate::{Error, Files, ProjectId, Result, Shared};

const FOLDER: &str = "inbox";
const DAMAGED_FOLDER: &str = "damaged";
const MAGIC: &[u8; 8] = b"twinbox1";
pub(crate) const KEY_LIFETIME: Duration = Duration::from_secs(300);
/// Ingest is refused while the settler is this far behind.
const MAX_LAG: Duration = Duration::from_secs(20);
const MAX_UNREAD_BYTES: u64 = 512 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    pub project: ProjectId,
    pub arrived: i64,
    pub records: FlatRecords,
}

#[derive(Clone, Debug)]
pub(crate) struct InboxFile {
    pub name: String,
    bytes: u64,
    queued: Instant,
}

/// An entry that waits for the next write, and whom to tell.
type Unwritten = (Vec<u8>, oneshot::Sender<Result<()>>);

#[derive(Default)]
pub(crate) struct Inbox {
    waiting: Mutex<Vec<Unwritten>>,
    writer: tokio::sync::Mutex<Writer>,
    /// Durable, and not yet given to the settler.
    unread: Mutex<VecDeque<InboxFile>>,
    /// Every file that there is, so that its key is kept.
    present: Mutex<BTreeSet<String>>,
}

#[derive(Default)]
struct Writer {
    key: Option<(Arc<Seal>, Instant)>,
    last_time: i64,
}

impl Inbox {
    pub(crate) async fn open(files: &Files) -> Result<Self> {
        files.remove_drafts(FOLDER);
        let listed = files.list(FOLDER).await?.into_iter();
        let left =
            listed.map(|file| InboxFile { name: file.location.to_string(), bytes: file.size, queued: Instant::now() });
        let mut left: Vec<_> = left.filter(|file| key_of(&file.name).is_some()).collect();
        left.sort_by(|a, b| a.name.cmp(&b.name));
        let present = left.iter().map(|file| file.name.clone()).collect();
        Ok(Self { unread: Mutex::new(left.into()), present: Mutex::new(present), ..Self::default() })
    }

    pub(crate) fn check_capacity(&self) -> Result<()> {
        let unread = self.unread.lock();
        let lag = unread.front().map_or(Duration::ZERO, |file| file.queued.elapsed());
        if lag > MAX_LAG || unread.iter().map(|file| file.bytes).sum::<u64>() > MAX_UNREAD_BYTES {
            return Err(Error::Overloaded(format!("the server is {} s behind; send this again later", lag.as_secs())));
        }
        Ok(())
    }

    /// The oldest unread file, if it was acknowledged by then.
    pub(crate) fn take(&self, acknowledged_by: Instant) -> Option<InboxFile> {
        self.unread.lock().pop_front_if(|file| file.queued <= acknowledged_by)
    }

    pub(crate) fn has_unread(&self, acknowledged_by: Instant) -> bool {
        self.unread.lock().front().is_some_and(|file| file.queued <= acknowledged_by)
    }

    /// Puts files that were taken back at the front.
    pub(crate) fn give_back(&self, files: impl DoubleEndedIterator<Item = InboxFile>) {
        let mut unread = self.unread.lock();
        files.rev().for_each(|file| unread.push_front(file));
    }
}

/// Requests that come during one write share the next.
pub(crate) async fn append(shared: &Shared, project: ProjectId, records: Records) -> Result<()> {
    if records.is_empty() {
        return Ok(());
    }
    let entry = tokio::task::spawn_blocking(move || -> Result<_> {
        let entry = postcard::to_stdvec(&Entry { project, arrived: Time::now().0, records: records.flatten() })?;
        Ok(zstd::bulk::compress(&entry, -1)?)
    });
    let (sender, written) = oneshot::channel();
    let entry = entry.await??;
    shared.inbox.waiting.lock().push((entry, sender));

    let mut writer = shared.inbox.writer.lock().await;
    let (entries, senders): (Vec<_>, Vec<_>) = std::mem::take(&mut *shared.inbox.waiting.lock()).into_iter().unzip();
    if !entries.is_empty() {
        let result = write(shared, &mut writer, entries.concat()).await;
        senders.into_iter().for_each(|sender| _ = sender.send(result.clone()));
    }
    drop(writer);
    written.await.unwrap_or_else(|_| Err(Error::Storage("the inbox could not be written".into())))
}

async fn write(shared: &Shared, writer: &mut Writer, entries: Vec<u8>) -> Result<()> {
    let seal = match writer.key.clone().filter(|(_, made)| made.elapsed() < KEY_LIFETIME) {
        Some((seal, _)) => seal,
        None => {
            destroy_spent_keys(shared).await?;
            writer.key.insert((shared.keys.new_for_inbox().await?, Instant::now())).0.clone()
        }
    };
    writer.last_time = Time::now().0.max(writer.last_time + 1);
    let name = format!("{FOLDER}/{:020}-{}", writer.last_time, seal.id.0);
    let contents = [MAGIC.as_slice(), &seal.seal(entries)?].concat();
    let bytes = contents.len() as u64;
    shared.files.put(&name, contents).await?;
    shared.inbox.present.lock().insert(name.clone());
    shared.files.sync(vec![name.clone()]).await?;
    shared.inbox.unread.lock().push_back(InboxFile { name, bytes, queued: Instant::now() });
    Ok(())
}

/// Stops using the inbox's key if it is this old, and destroys each one that no file needs.
pub(crate) async fn retire_key(shared: &Shared, age: Duration) -> Result<()> {
    let mut writer = shared.inbox.writer.lock().await;
    writer.key.take_if(|(_, made)| made.elapsed() >= age);
    if writer.key.is_none() { destroy_spent_keys(shared).await } else { Ok(()) }
}

async fn destroy_spent_keys(shared: &Shared) -> Result<()> {
    let needed: Vec<_> = shared.inbox.present.lock().iter().filter_map(|name| key_of(name)).collect();
    shared.keys.destroy(Purpose::Inbox, |id, _| !needed.contains(&id)).await
}

/// A file that cannot be read is set aside and gives nothing. A power cut leaves one only before it is acknowledged.
pub(crate) async fn read(shared: &Shared, file: &InboxFile) -> Result<Vec<Entry>> {
    let contents = shared.files.get(&file.name).await?;
    let seal = shared.keys.get(key_of(&file.name).unwrap_or_default()).await?;
    let entries = tokio::task::spawn_blocking(move || {
        let plain = zstd::decode_all(seal?.open(contents.strip_prefix(MAGIC)?)?.as_slice()).ok()?;
        let (mut entries, mut rest) = (Vec::new(), plain.as_slice());
        while !rest.is_empty() {
            let (entry, after) = postcard::take_from_bytes(rest).ok()?;
            entries.push(entry);
            rest = after;
        }
        Some(entries)
    });
    if let Some(entries) = entries.await? {
        return Ok(entries);
    }
    let aside = format!("{DAMAGED_FOLDER}/{}", file.name);
    shared.files.rename(&file.name, &aside).await?;
    tracing::error!("the inbox file {} is torn or damaged, and was moved to {aside}", file.name);
    Ok(Vec::new())
}

pub(crate) async fn remove(shared: &Shared, file: &InboxFile) -> Result<()> {
    shared.files.delete(&file.name).await?;
    shared.inbox.present.lock().remove(&file.name);
    Ok(())
}

fn key_of(name: &str) -> Option<KeyId> {
    let (time, key) = name.strip_prefix(FOLDER)?.strip_prefix('/')?.split_once('-')?;
    time.parse::<i64>().ok().filter(|_| time.len() == 20).and(key.parse().ok()).map(KeyId)
}
