//! An embedded data folder: its format version, and the lock that gives it to one process.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

pub const FORMAT: u32 = 2;
const FORMAT_FILE: &str = "FORMAT";
const LOCK_FILE: &str = "lock";
const SERVER_FILE: &str = "server.json";

/// Holds the folder until it is dropped.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    _lock: File,
}

/// The server that holds a folder. Whoever can read its token can read the folder, and so may do
/// anything.
#[derive(Debug, Serialize, Deserialize)]
pub struct Serving {
    pub url: String,
    pub token: String,
    /// Its `--store`.
    pub store: Option<String>,
}

#[derive(Debug)]
pub enum Opened {
    Held(Folder),
    Served(Serving),
    /// Another command holds it, or a server that is starting.
    Busy,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Opened> {
        let unusable = |error: io::Error| {
            Error::Storage(format!(
                "cannot write to the data folder {}: {error}; choose another with --data",
                path.display()
            ))
        };
        let is_current = check_format(path)?;
        private_folder().create(path).map_err(unusable)?;
        let lock = private_file()
            .truncate(false)
            .open(path.join(LOCK_FILE))
            .map_err(unusable)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(unusable(error)),
            Err(TryLockError::WouldBlock) => {
                let serving = fs::read(path.join(SERVER_FILE))
                    .ok()
                    .and_then(|json| serde_json::from_slice(&json).ok());
                return Ok(serving.map_or(Opened::Busy, Opened::Served));
            }
        }
        let folder = Self {
            path: path.canonicalize().map_err(unusable)?,
            _lock: lock,
        };
        folder.withdraw_address();
        // Before anything else is changed, so that an older binary never opens a folder that is
        // half upgraded.
        if !is_current {
            folder
                .write(FORMAT_FILE, &format!("{FORMAT}\n"))
                .map_err(unusable)?;
        }
        Ok(Opened::Held(folder))
    }

    pub fn is_at(path: &Path) -> bool {
        path.join(FORMAT_FILE).exists()
    }

    /// Whether it has nothing, or only what opening it leaves before it is a data folder.
    pub fn is_unused(path: &Path) -> bool {
        let is_ours = |entry: fs::DirEntry| {
            [LOCK_FILE, "FORMAT.draft"]
                .iter()
                .any(|name| entry.file_name() == *name)
        };
        path.read_dir().into_iter().flatten().flatten().all(is_ours)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Tells other commands where the server that holds the folder listens.
    pub fn publish_address(&self, serving: &Serving) -> Result<()> {
        Ok(self.write(SERVER_FILE, &serde_json::to_string(serving)?)?)
    }

    pub fn withdraw_address(&self) {
        _ = fs::remove_file(self.path.join(SERVER_FILE));
    }

    /// Writes a file that only its owner can read, whole or not at all.
    pub fn write(&self, name: &str, text: &str) -> io::Result<()> {
        let draft = format!("{name}.draft");
        let mut file = private_file().truncate(true).open(self.path.join(&draft))?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        self.rename(&draft, name)
    }

    pub fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        fs::rename(self.path.join(from), self.path.join(to))?;
        sync_folder(&self.path)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        self.withdraw_address();
    }
}

/// False for a folder that is new, or of an older format.
fn check_format(path: &Path) -> Result<bool> {
    let file = path.join(FORMAT_FILE);
    let text = match fs::read_to_string(&file) {
        Ok(text) => text,
        Err(error)
            if matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
            ) =>
        {
            return Ok(false);
        }
        Err(error) => {
            return Err(Error::Storage(format!(
                "cannot read {}: {error}",
                file.display()
            )));
        }
    };
    match text.trim().parse::<u32>() {
        Ok(FORMAT) => Ok(true),
        Ok(1) => Ok(false),
        Ok(newer) if newer > FORMAT => Err(Error::Storage(format!(
            "the data folder {} has format {newer}, and this tellwhy reads up to {FORMAT}; upgrade tellwhy. Nothing was changed",
            path.display()
        ))),
        _ => Err(Error::damaged(file.display())),
    }
}

pub fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(path)?.sync_all()
    } else {
        Ok(())
    }
}

pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).write(true).clone()
}

fn private_folder() -> fs::DirBuilder {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true);
    builder
}
