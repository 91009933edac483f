//! Storing a review: its labels become the trace's scores, its words comments, and its correction a dataset's item.

use tellwhy_api::{JudgedScore, NewReview, Reviewed};
use tellwhy_model::{Records, Score, TraceScore, Value, score_keys as key};
use tellwhy_reviews::Mark;
use tellwhy_store::{HeldItem, Reader, StoredTrace};

use crate::App;
use crate::error::{ApiError, Code};
use crate::experiments::sources;
use crate::models::score_record;

/// Each step may be repeated, and the review counts only after the last.
pub(crate) async fn store(
    app: &App,
    reader: &Reader,
    [queue, item]: [&str; 2],
    mut review: NewReview,
) -> Result<Reviewed, ApiError> {
    for words in [&mut review.note, &mut review.correction] {
        words.take_if(|words| words.trim().is_empty());
        words.as_deref().map(Reader::check_comment).transpose()?;
    }
    let held = reader.begin_review(queue, item, &review).await?;
    let mut judged = Vec::new();
    let mut dataset = None;
    if let Some(id) = held.trace {
        let stored = reader.example_with_text(id).await?;
        let stored = stored.ok_or_else(|| {
            Code::Conflict
                .because("this trace's text has expired or been erased; go on to the next")
        })?;
        for (words, is_correction) in [(&review.note, false), (&review.correction, true)] {
            match words {
                Some(words) => {
                    _ = reader
                        .add_comment(&stored, None, words, is_correction, Some(&held.key()))
                        .await?
                }
                None => reader.withdraw_comment(&held.key(), is_correction).await?,
            }
        }
        if let Some((correction, name)) = review.correction.zip(held.dataset.as_ref()) {
            let (mut items, _) = sources::items_of(reader, &[(id, None)], false).await?;
            if let Some(item) = items.first_mut() {
                item.text.expected = correction.into();
                dataset = Some(reader.edit_dataset(name, items, &[]).await?.name);
            }
        }
        add_labels(app, reader, &held, &stored).await?;
        judged = judged_scores(&held, &stored);
    }
    let progress = reader.finish_review(&held).await?;
    Ok(Reviewed {
        judged,
        dataset,
        progress,
    })
}

async fn add_labels(
    app: &App,
    reader: &Reader,
    held: &HeldItem,
    stored: &StoredTrace,
) -> Result<(), ApiError> {
    let given = held.marks.iter().map(|(name, mark)| match mark {
        Mark::Number(number) => (name, key::VALUE, Value::from(*number)),
        Mark::Choice(choice) => (name, key::LABEL, choice.as_str().into()),
    });
    let left_out = held
        .earlier
        .keys()
        .filter(|name| !held.marks.contains_key(*name));
    let withdrawn = left_out.map(|name| (name, key::WITHDRAW, Value::from(1.0)));
    let logs = given.chain(withdrawn).map(|(name, field, value)| {
        let attributes = vec![
            (key::NAME, Some(name.as_str().into())),
            (key::SOURCE, Some("human".into())),
            (
                key::AUTHOR,
                reader.caller().author.clone().map(Value::String),
            ),
            (field, Some(value)),
        ];
        score_record(stored.trace.id, reader.now(), attributes)
    });
    let records = Records {
        logs: logs.collect(),
        ..Records::default()
    };
    if !records.logs.is_empty() {
        app.store.accept(reader.caller(), records).await?;
    }
    Ok(())
}

fn judged_scores(held: &HeldItem, stored: &StoredTrace) -> Vec<JudgedScore> {
    let scores = TraceScore::all(&stored.trace.all_scores())
        .into_iter()
        .filter(|score| {
            held.marks.contains_key(&score.latest.name)
                && !Score::PEOPLE.contains(&score.latest.source.as_str())
        });
    let each = scores.map(|score| JudgedScore {
        version: score.latest.version(),
        value: score.number(),
        reason: score
            .latest
            .reason
            .and_then(|reason| Some(stored.pieces.text(&reason)?.to_owned())),
        label: score.label,
        name: score.latest.name,
    });
    each.collect()
}
