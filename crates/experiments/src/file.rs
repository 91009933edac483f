//! A file of items: CSV as a spreadsheet saves it, JSON lines or a JSON array.

use std::io::Read;

use serde_json::{Map, Value as Json};
use tellwhy_model::json;

use crate::NewItem;
use crate::item::{INPUT, plain_name};

/// How far down the header is looked for.
const MAX_ROWS_ABOVE: usize = 50;
const TOTALS: [&str; 6] = ["total", "totals", "subtotal", "grand_total", "sum", "count"];

/// All of them and a sentence on any row that was taken for a total, or an error that names the line.
pub fn read_items(bytes: &[u8]) -> Result<(Vec<NewItem>, Option<String>), String> {
    let mut text = String::new();
    let mut decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .build(bytes);
    decoded
        .read_to_string(&mut text)
        .map_err(|_| "it is not text in UTF-8; save it as `CSV UTF-8`")?;
    let text = without_fence(&text);
    let is_json = text
        .trim_start()
        .trim_start_matches(['[', ' ', '\r', '\n', '\t'])
        .starts_with(['{', ']']);
    let (items, left_out) = if is_json {
        (from_json(text)?, None)
    } else {
        from_csv(text)?
    };
    if items.is_empty() {
        return Err("it has no items".into());
    }
    Ok((items, left_out))
}

/// What was copied from a chat may still be in its code fence. Each line keeps its number.
fn without_fence(text: &str) -> &str {
    let inside = text
        .trim()
        .strip_prefix("```")
        .and_then(|rest| rest.strip_suffix("```"));
    inside
        .and_then(|inside| inside.get(inside.find(['\n', '\r'])?..))
        .unwrap_or(text)
}

fn from_json(text: &str) -> Result<Vec<NewItem>, String> {
    let mut items = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter::<Json>() {
        let mut value = value.map_err(|fault| {
            format!(
                "line {} is not JSON, from column {}",
                fault.line(),
                fault.column()
            )
        })?;
        let is_wrapped = value["items"].is_array() && value.get("input").is_none();
        let rows = match if is_wrapped {
            value["items"].take()
        } else {
            value
        } {
            Json::Array(rows) => rows,
            row => vec![row],
        };
        for row in rows {
            let number = items.len() + 1;
            items.push(NewItem::from_row(row).map_err(|fault| format!("item {number}: {fault}"))?);
        }
    }
    Ok(items)
}

struct Header {
    delimiter: u8,
    place: usize,
    names: Vec<String>,
}

/// Above it may be a title, or a line `sep=;` for Excel.
fn header(text: &str) -> Option<Header> {
    let with = |delimiter| {
        let rows = records(text, delimiter)
            .take(MAX_ROWS_ABOVE)
            .map_while(Result::ok);
        let rows = rows
            .enumerate()
            .map(|(place, row)| (place, row.iter().map(str::to_owned).collect::<Vec<_>>()));
        let mut named = rows.filter(|(_, names)| {
            names
                .iter()
                .any(|name| INPUT.contains(&plain_name(name).as_str()))
        });
        named.next().map(|(place, names)| Header {
            delimiter,
            place,
            names,
        })
    };
    let found = [b'|', b'\t', b';', b','].into_iter().filter_map(with);
    found.max_by_key(|header| {
        (
            header.names.len() > 1,
            std::cmp::Reverse(header.place),
            header.names.len(),
        )
    })
}

fn from_csv(text: &str) -> Result<(Vec<NewItem>, Option<String>), String> {
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    let Header {
        mut delimiter,
        place,
        names,
    } = header(text).ok_or(
        "no line names the columns; one above the items must, with `input` and perhaps `expected`",
    )?;
    if let Some(twice) =
        (1..names.len()).find(|at| !names[*at].is_empty() && names[..*at].contains(&names[*at]))
    {
        return Err(format!(
            "two columns are named `{}`; rename one",
            names[twice]
        ));
    }
    // A list of questions has commas that part nothing.
    if names.len() == 1 {
        delimiter = 0;
    }
    let mut rows = records(text, delimiter)
        .skip(place + 1)
        .collect::<Result<Vec<_>, _>>()
        .map_err(|fault| fault.to_string())?;
    // The header comes again where files were joined, and a spreadsheet may end in a sum.
    rows.retain(|row| !row.iter().eq(&names));
    let is_total = |row: &mut csv::StringRecord| {
        let mut cells = row.iter().filter(|cell| !cell.is_empty());
        let is_named = cells
            .next()
            .is_some_and(|label| TOTALS.contains(&plain_name(label).trim_end_matches(':')));
        is_named && cells.all(|cell| !cell.contains(char::is_alphabetic))
    };
    let total = rows.pop_if(is_total);

    let item = |row: &csv::StringRecord| {
        if row.iter().skip(names.len()).any(|cell| !cell.is_empty()) {
            return Err(format!(
                "it has more cells than there are columns; put a cell that has a `{}` in quotation marks",
                char::from(delimiter).escape_default()
            ));
        }
        let cells = names.iter().zip(row).filter(|(name, _)| !name.is_empty());
        NewItem::from_row(
            cells
                .filter_map(|(name, cell)| field(name, cell))
                .collect::<Map<_, _>>()
                .into(),
        )
    };
    let line = |row: &csv::StringRecord| row.position().map_or(0, csv::Position::line);
    let items = rows
        .iter()
        .map(|row| item(row).map_err(|fault| format!("line {}: {fault}", line(row))));
    let items = items.collect::<Result<Vec<_>, _>>()?;
    // An open quotation mark would take all the rows after it into one cell.
    let last_row = rows
        .last()
        .and_then(csv::StringRecord::position)
        .map_or("", |start| &text[start.byte() as usize..]);
    if last_row.trim().contains('\n') && last_row.matches('"').count() % 2 == 1 {
        return Err(format!(
            "line {}: a quotation mark is opened and never closed",
            rows.last().map_or(0, line)
        ));
    }
    let left_out = total.map(|row| {
        format!(
            "Line {} was taken for a total, and left out. If it is an item, move it up.",
            line(&row)
        )
    });
    Ok((items, left_out))
}

/// A cell that holds a JSON object or list is that. An empty one is an empty variable, and no field of ours.
fn field(name: &str, cell: &str) -> Option<(String, Json)> {
    // An export puts a `'` before what a spreadsheet would take for a formula.
    let cell = cell
        .strip_prefix('\'')
        .filter(|rest| rest.starts_with(['=', '+', '-', '@']))
        .unwrap_or(cell);
    let value = json::looks_structured(cell)
        .then(|| serde_json::from_str(cell).ok())
        .flatten();
    let value = match value {
        Some(structured) => structured,
        None if cell.is_empty() && crate::item::is_field(name) => return None,
        None => cell.into(),
    };
    Some((plain_name(name), value))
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
