//! A file of scores: CSV, JSON lines or a JSON array. All of it is checked before any is sent.

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde_json::{Map, Value as Json};
use tellwhy_model::{Time, json, sha256, words_of};
use tellwhy_server::api::scores::NewScore;

/// How far down the header is looked for.
const MAX_ROWS_ABOVE: usize = 50;

pub(super) fn scores(text: &str, defaults: &Json) -> Result<Vec<Json>> {
    let rows = if text
        .trim_start()
        .trim_start_matches(['[', ' ', '\r', '\n', '\t'])
        .starts_with(['{', ']'])
    {
        from_json(text)?
    } else {
        from_csv(text)?
    };
    let mut seen = std::collections::HashMap::<String, u64>::new();
    let each = rows.into_iter().map(|(place, row)| {
        let mut score = defaults.clone();
        json_patch::merge(&mut score, &row);
        // So the same file, added again, adds nothing twice.
        let content = score.to_string();
        let repeat = *seen
            .entry(content.clone())
            .and_modify(|count| *count += 1)
            .or_default();
        if let Some(fields) = score.as_object_mut() {
            fields.entry("id").or_insert_with(|| {
                hex::encode(&sha256(format!("{content}{repeat}").as_bytes())[..8]).into()
            });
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
        value
            .get("scores")
            .unwrap_or(&value)
            .as_array()
            .cloned()
            .unwrap_or_else(|| vec![value.clone()])
    });
    Ok(scores
        .zip(1..)
        .map(|(score, number)| (format!("score {number}"), score))
        .collect())
}

fn from_csv(text: &str) -> Result<Vec<(String, Json)>> {
    // Above the header may be a title, or a line `sep=;` for Excel.
    let header = [b',', b';', b'\t', b'|']
        .into_iter()
        .filter_map(|delimiter| {
            let names =
                |record: &csv::StringRecord| record.iter().map(column_name).collect::<Vec<_>>();
            let mut rows = records(text, delimiter)
                .take(MAX_ROWS_ABOVE)
                .map_while(Result::ok)
                .map(|record| names(&record))
                .enumerate();
            let (place, names) =
                rows.find(|(_, names)| names.len() > 1 && id_column(names).is_some())?;
            Some((delimiter, place, names))
        });
    let Some((delimiter, place, names)) = header.max_by_key(|(.., names)| names.len()) else {
        bail!(
            "no line names the columns; one above the scores must, with trace_id, name and value among them"
        );
    };
    let id_column = id_column(&names).unwrap_or_default();
    let mut rows: Vec<_> = records(text, delimiter).skip(place + 1).collect();
    // The header comes again where files were joined.
    rows.retain(|row| {
        !row.as_ref().is_ok_and(|row| {
            is_total(row, id_column, names[id_column] == "session_id")
                || row.iter().map(column_name).eq(names.iter().cloned())
        })
    });
    while rows
        .pop_if(|row| row.as_ref().is_ok_and(|row| is_footer(row, id_column)))
        .is_some()
    {}

    let each = rows.into_iter().map(|record| {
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

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = csv::Result<csv::StringRecord>> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    reader.into_records().filter(|record| {
        !record
            .as_ref()
            .is_ok_and(|record| record.iter().all(str::is_empty))
    })
}

fn column_name(cell: &str) -> String {
    cell.to_lowercase()
        .replace([' ', '-'], "_")
        .replace("traceid", "trace_id")
        .replace("sessionid", "session_id")
}

fn id_column(names: &[String]) -> Option<usize> {
    ["trace_id", "session_id"]
        .iter()
        .find_map(|id| names.iter().position(|name| name == id))
}

/// A trace's id, or a mistyped one, which must be an error and not a row that is passed over.
fn is_like_an_id(cell: &str) -> bool {
    cell.bytes().filter(u8::is_ascii_hexdigit).count() >= 8 && !cell.contains(' ')
}

/// A row that a spreadsheet adds below the rest, or below each group.
fn is_total(row: &csv::StringRecord, id_column: usize, are_sessions: bool) -> bool {
    const WORDS: [&str; 14] = [
        "total",
        "totals",
        "subtotal",
        "sum",
        "average",
        "avg",
        "mean",
        "count",
        "summe",
        "gesamt",
        "mittelwert",
        "totale",
        "moyenne",
        "promedio",
    ];
    let says_total = |cell: &str| {
        words_of(cell)
            .iter()
            .any(|word| WORDS.contains(&word.as_str()))
    };
    let id = row.get(id_column).unwrap_or_default();
    let label = if id.is_empty() {
        row.iter().find(|cell| !cell.is_empty()).unwrap_or_default()
    } else {
        id
    };
    // A session's id may be any words, such as `count-7`.
    let is_id = is_like_an_id(id)
        || (are_sessions
            && id.contains(|letter: char| !letter.is_alphabetic() && !" :".contains(letter)));
    !is_id && says_total(label)
}

/// Below the last score: a sum with no label, or a note.
fn is_footer(row: &csv::StringRecord, id_column: usize) -> bool {
    row.iter().filter(|cell| !cell.is_empty()).count() == 1
        && !is_like_an_id(row.get(id_column).unwrap_or_default())
}

/// A word, such as `pass`, is a label. A number that is mistyped must not become one.
fn number_or_word(cell: &str) -> Result<Json> {
    let (digits, scale) = cell
        .strip_suffix('%')
        .map_or((cell, 1.0), |digits| (digits.trim(), 100.0));
    let may_be_thousands = digits
        .split_once(',')
        .is_some_and(|(whole, rest)| whole != "0" && rest.len() == 3);
    match digits.replace(',', ".").parse::<f64>() {
        Ok(_) if may_be_thousands => {
            bail!("the comma in `{cell}` may be a decimal one; write a point, or none")
        }
        Ok(number) => Ok(json::float(number / scale)),
        Err(_) if cell.starts_with('#') || cell.contains(char::is_numeric) => {
            bail!("`{cell}` is not a number; correct it, or put it in a column `label`")
        }
        Err(_) => Ok(cell.into()),
    }
}
