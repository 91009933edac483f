//! `tellwhy migrate`. It holds the folder itself, so that nothing arrives there that the copy would
//! lack.

use anyhow::{Result, bail, ensure};
use tellwhy_store::{Caller, Folder, Options, ProjectId, Serving, Store};

use super::backup::{if_whole, page};
use crate::cli::Global;
use crate::client::wait_for;
use crate::terminal::{Output, PLAIN};

pub async fn run(global: &Global) -> Result<Output> {
    let path = global.data_folder()?;
    let options = global.store_options()?;
    let (Some(to_store), Some(to_catalog)) = (&options.store, &options.catalog) else {
        bail!(
            "say where to, with --store s3://BUCKET/PREFIX and --catalog postgres://USER@HOST/DATABASE"
        );
    };
    ensure!(
        Folder::is_at(&path),
        "{} is not a data folder; give the one to copy as --data",
        path.display()
    );
    let folder = match wait_for(&path).await? {
        Ok(folder) => folder,
        Err(Serving { url, .. }) => bail!(
            "the server at {url} holds {}; stop it first",
            path.display()
        ),
    };
    let store = Store::open(
        folder,
        Options {
            master_key: options.master_key.clone(),
            ..Options::default()
        },
    )
    .await?;
    let copied = store
        .admin(Caller::admin(ProjectId::DEFAULT, "the data folder's owner"))
        .migrate(to_store, to_catalog)
        .await?;
    store.close().await?;
    if global.json {
        return if_whole(&copied, Output::Json(serde_json::to_vec(&copied)?.into()));
    }
    let mut page = page(&copied, to_store);
    page.line(
        PLAIN,
        "Start each server with these --store and --catalog, and with this folder's master key in TELLWHY_MASTER_KEY.",
    );
    if_whole(&copied, Output::Page(page))
}
