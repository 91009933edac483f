//! A file of scores: CSV, JSON lines or a JSON array. All of it is checked before any is sent.

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde_json::{Map, Value as Json};
use tellwhy_model::{Time, json, sha256};
use tellwhy_server::api::scores::NewScore;

pub(super) fn scores(text: &str, defaults: &Json) -> Result<Vec<Json>> {
    let rows = if json::looks_structured(text) { from_json(text)? } else { from_csv(text)? };
    let mut seen = std::collections::HashMap::<String, u64>::new();
    let each = rows.into_iter().map(|(place, row)| {
        let mut score = defaults.clone();
        json_patch::merge(&mut score, &row);
        // So the same file, added again, adds nothing twice.
        let content = score.to_string();
        let repeat = *seen.entry(content.clone()).and_modify(|count| *count += 1).or_default();
        if let Some(fields) = score.as_object_mut() {
            fields
                .entry("id")
                .or_insert_with(|| hex::encode(&sha256(format!("{content}{repeat}").as_bytes())[..8]).into());
        }
        NewScore::deserialize(&score)
            .map_err(|fault| fault.to_string())
            .and_then(|score| score.record(Time::default()))
            .map_err(|fault| anyhow!("{place}: {fault}"))?;
        Ok(score)
    });
    each.collect()
}

fn from_json(text: &str) -> Result<Vec<(String, Json)>> {
    let values = serde_json::Deserializer::from_str(text)
        .into_iter()
        .collect::<Result<Vec<Json>, _>>()
        .context("it is not valid JSON")?;
    let scores = values.into_iter().flat_map(|value| {
        value.get("scores").unwrap_or(&value).as_array().cloned().unwrap_or_else(|| vec![value.clone()])
    });
    Ok(scores.zip(1..).map(|(score, number)| (format!("score {number}"), score)).collect())
}

fn from_csv(text: &str) -> Result<Vec<(String, Json)>> {
    let header = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let delimiter = [b'\t', b';', b',']
        .into_iter()
        .max_by_key(|mark| header.bytes().filter(|byte| byte == mark).count())
        .unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let mut records =
        reader.records().filter(|record| !record.as_ref().is_ok_and(|record| record.iter().all(str::is_empty)));
    let names: Vec<_> = records
        .next()
        .context("it is empty")??
        .iter()
        .map(|name| name.to_lowercase().replace([' ', '-'], "_").replace("traceid", "trace_id"))
        .collect();
    if !names.iter().any(|name| name == "trace_id") {
        bail!("its first line must name the columns, with trace_id, name and value among them");
    }
    let each = records.map(|record| {
        let record = record?;
        let place = format!("line {}", record.position().map_or(0, csv::Position::line));
        if record.iter().skip(names.len()).any(|cell| !cell.is_empty()) {
            bail!(
                "{place} has more cells than there are columns; put a cell that has a `{}` in quotation marks",
                char::from(delimiter)
            );
        }
        let cells = names.iter().zip(&record).filter(|(name, cell)| !name.is_empty() && !cell.is_empty()).map(
            |(name, cell)| {
                let is_numeric = matches!(name.as_str(), "value" | "score" | "threshold" | "weight");
                let value = if is_numeric { number_or_word(cell).with_context(|| place.clone())? } else { cell.into() };
                Ok((name.clone(), value))
            },
        );
        let cells = cells.collect::<Result<Map<_, _>>>()?;
        Ok((place, cells.into()))
    });
    each.collect()
}

/// A word, such as `pass`, is a label. A number that is mistyped must not become one.
fn number_or_word(cell: &str) -> Result<Json> {
    let (digits, scale) = cell.strip_suffix('%').map_or((cell, 1.0), |digits| (digits.trim(), 100.0));
    let may_be_thousands = digits.split_once(',').is_some_and(|(whole, rest)| whole != "0" && rest.len() == 3);
    match digits.replace(',', ".").parse::<f64>() {
        Ok(_) if may_be_thousands => bail!("the comma in `{cell}` may be a decimal one; write a point, or none"),
        Ok(number) => Ok(json::float(number / scale)),
        Err(_) if cell.starts_with('#') || cell.contains(char::is_numeric) => {
            bail!("`{cell}` is not a number; correct it, or put it in a column `label`")
        }
        Err(_) => Ok(cell.into()),
    }
}
