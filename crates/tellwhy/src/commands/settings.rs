//! `tellwhy settings`

use std::path::{Path, PathBuf};

use anyhow::Result;
use anyhow::{Context, ensure};
use reqwest::Method;
use serde_json::{Value as Json, json};

use super::Api;
use crate::client::{Call, unconfirmed};
use crate::files;
use crate::terminal::amounts::value;
use crate::terminal::{DIM, Output, PLAIN, Page};

/// Settings whose keys are the user's own, and may have dots.
const MAPS: [&str; 3] = ["patterns", "signals.schemas", "diagnose.scores"];

#[derive(clap::Args)]
#[command(
    after_help = "Example: tellwhy settings text_days=7 judge.model=gpt-4.1-mini judge.key=@key.txt"
)]
pub struct Args {
    /// A change. A list has commas, @FILE reads the value from a file, and no value restores the default
    #[arg(value_name = "NAME=VALUE")]
    changes: Vec<String>,
    /// Changes, in TOML
    #[arg(long)]
    file: Option<PathBuf>,
    /// Do not ask before a shorter retention deletes stored data
    #[arg(long)]
    yes: bool,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        if self.changes.is_empty() && self.file.is_none() {
            return api
                .show(Call::get(&["settings"]), |settings| {
                    page(&settings, |_| true)
                })
                .await;
        }
        let current: Json = api.fetch(Call::get(&["settings"])).await?;
        let mut patch: Json = self
            .file
            .as_deref()
            .map_or(Ok(json!({})), files::read_toml)?;
        let endpoint = json!(tellwhy_providers::Endpoint::default());
        for change in &self.changes {
            let (name, text) = change.split_once('=').with_context(|| {
                format!("write `{change}=VALUE`; `tellwhy settings` lists them")
            })?;
            let path = path_of(name.trim());
            let now = match &path[..] {
                // A new endpoint's fields have no value yet that would tell their type.
                [section, _, field] if section == "endpoints" => &endpoint[field],
                _ => path.iter().fold(&current, |settings, key| &settings[key]),
            };
            let slot = path.iter().try_fold(&mut patch, |patch, key| {
                (patch.is_null() || patch.is_object()).then(|| &mut patch[key])
            });
            *slot.with_context(|| {
                format!("`{name}` is within a setting that has been given a value")
            })? = typed(text, now, &path[0]).with_context(|| format!("`{name}` cannot be set"))?;
        }
        let is_changed = |path: &str| patch.pointer(path).is_some();
        let change = async |yes: bool| {
            let call =
                Call::send(Method::PATCH, &["settings"], &patch)?.with("yes", yes.then_some(true));
            api.show(call, |settings| page(&settings, is_changed)).await
        };
        let changed = change(self.yes).await;
        let Some(loss) = unconfirmed(&changed) else {
            return changed;
        };
        crate::terminal::confirm(
            &format!("This change deletes data: {loss}. Go ahead?"),
            "nothing was changed",
        )?;
        change(true).await
    }
}

fn path_of(name: &str) -> Vec<String> {
    let in_map = MAPS
        .iter()
        .find_map(|map| Some((*map, name.strip_prefix(map)?.strip_prefix('.')?)));
    let (fixed, own) = in_map.map_or((name, None), |(map, key)| (map, Some(key.to_owned())));
    fixed
        .split('.')
        .map(|key| key.to_lowercase().replace('-', "_"))
        .chain(own)
        .collect()
}

/// The value that is there now says what type is meant.
fn typed(text: &str, now: &Json, section: &str) -> Result<Json> {
    let is_pattern = section == "patterns";
    let read = text
        .strip_prefix('@')
        .filter(|_| !is_pattern)
        .map(|path| files::read(Path::new(path)))
        .transpose()?;
    let text = read.as_deref().map_or(text, str::trim);
    let is_text = now.is_string() || now.is_array() || is_pattern;
    ensure!(
        is_text || !may_be_thousands(text),
        "`{text}` may be over a thousand, or a fraction; write it with no separator, or with one digit more after a point"
    );
    Ok(match (now, serde_json::from_str(text)) {
        _ if text.is_empty() => Json::Null,
        _ if now.is_string() || is_pattern => text.into(),
        (Json::Array(_), Ok(list @ Json::Array(_))) => list,
        (Json::Array(_), _) => text.split(',').map(str::trim).collect(),
        (_, parsed) => parsed.unwrap_or_else(|_| text.into()),
    })
}

/// `1,095` and `1.095` are each a thousand times as much in one country as in another.
fn may_be_thousands(text: &str) -> bool {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    text.split_once([',', '.']).is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
            && rest.len() == 3
            && is_digits(whole)
            && is_digits(rest)
    })
}

/// `is_shown` is given a JSON pointer.
fn page(settings: &Json, is_shown: impl Fn(&str) -> bool) -> Page {
    let mut page = Page::default();
    let mut rest = vec![(String::new(), settings)];
    while let Some((path, setting)) = rest.pop() {
        let text = match setting {
            Json::Object(fields)
                if !fields.is_empty() && !path.starts_with("/signals/schemas/") =>
            {
                rest.extend(
                    fields
                        .iter()
                        .rev()
                        .map(|(name, setting)| (format!("{path}/{name}"), setting)),
                );
                continue;
            }
            Json::Object(fields) if fields.is_empty() => String::new(),
            Json::Array(items) => items.iter().map(value).collect::<Vec<_>>().join(","),
            Json::Number(number) => number.as_f64().unwrap_or_default().to_string(),
            other => value(other),
        };
        if is_shown(&path) {
            page.put(DIM, format_args!("{}=", path[1..].replace('/', ".")))
                .line(PLAIN, text);
        }
    }
    page
}
