//! Arrow rows as JSON. A decimal becomes a string, so that money stays exact.

use std::collections::HashSet;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, RecordBatch};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::{DataType, Float64Type, Int64Type, Schema, UInt64Type};
use datafusion::arrow::util::display::{ArrayFormatter, FormatOptions};
use serde_json::{Map, Value as Json};
use tellwhy_model::json;

/// A name that a join repeats gets a number, so that no column is lost.
pub(crate) fn column_names(schema: &Schema) -> Vec<String> {
    let mut taken = HashSet::new();
    let unique = |name: &String| {
        let mut candidates =
            std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}_{number}")));
        candidates.find(|candidate| taken.insert(candidate.clone()))
    };
    schema
        .fields()
        .iter()
        .map(|field| field.name())
        .filter_map(unique)
        .collect()
}

pub(crate) fn rows(batch: &RecordBatch, names: &[String]) -> Vec<Map<String, Json>> {
    objects(batch.num_rows(), names.iter().zip(batch.columns()))
}

pub(crate) fn parsed<T: serde::de::DeserializeOwned>(
    batch: &RecordBatch,
) -> serde_json::Result<Vec<T>> {
    rows(batch, &column_names(&batch.schema()))
        .into_iter()
        .map(|row| serde_json::from_value(row.into()))
        .collect()
}

fn objects<'a>(
    count: usize,
    columns: impl Iterator<Item = (&'a String, &'a ArrayRef)>,
) -> Vec<Map<String, Json>> {
    let mut objects = vec![Map::new(); count];
    for (name, column) in columns {
        for (object, value) in objects.iter_mut().zip(values(column.as_ref())) {
            object.insert(name.clone(), value);
        }
    }
    objects
}

fn values(array: &dyn Array) -> Vec<Json> {
    let nulls = array.logical_nulls();
    let each = |value: &dyn Fn(usize) -> Json| -> Vec<Json> {
        (0..array.len())
            .map(|row| {
                if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
                    Json::Null
                } else {
                    value(row)
                }
            })
            .collect()
    };
    let through = |simpler: &DataType| {
        cast(array, simpler).map_or_else(|_| shown(array), |simpler| values(&simpler))
    };
    match array.data_type() {
        DataType::Boolean => each(&|row| array.as_boolean().value(row).into()),
        DataType::Int64 => each(&|row| array.as_primitive::<Int64Type>().value(row).into()),
        DataType::UInt64 => each(&|row| array.as_primitive::<UInt64Type>().value(row).into()),
        DataType::Float64 => {
            each(&|row| json::float(array.as_primitive::<Float64Type>().value(row)))
        }
        DataType::List(_) => each(&|row| values(&array.as_list::<i32>().value(row)).into()),
        DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
            through(&DataType::List(item.clone()))
        }
        DataType::Dictionary(_, inner) => through(inner),
        DataType::Map(..) => each(&|row| {
            let entries = array.as_map().value(row);
            values(entries.column(0))
                .into_iter()
                .map(json::into_text)
                .zip(values(entries.column(1)))
                .collect()
        }),
        DataType::Struct(fields) => {
            let objects = objects(
                array.len(),
                fields
                    .iter()
                    .map(|field| field.name())
                    .zip(array.as_struct().columns()),
            );
            each(&|row| objects[row].clone().into())
        }
        other if other.is_integer() => through(&DataType::Int64),
        other if other.is_floating() => through(&DataType::Float64),
        other => {
            let shown = shown(array);
            each(&|row| {
                if other.is_numeric() {
                    decimal(shown[row].as_str().unwrap_or_default())
                } else {
                    shown[row].clone()
                }
            })
        }
    }
}

fn shown(array: &dyn Array) -> Vec<Json> {
    let formatter = ArrayFormatter::try_new(array, &FormatOptions::new()).ok();
    (0..array.len())
        .map(|row| {
            formatter
                .as_ref()
                .and_then(|formatter| formatter.value(row).try_to_string().ok())
                .into()
        })
        .collect()
}

/// One with no places is what SQL makes of mixed integers, and stays a number.
fn decimal(digits: &str) -> Json {
    match digits.parse::<i64>() {
        Ok(whole) => whole.into(),
        Err(_) if digits.contains('.') => digits.trim_end_matches('0').trim_end_matches('.').into(),
        Err(_) => digits.into(),
    }
}
