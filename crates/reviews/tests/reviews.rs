//! Forms, and agreement among reviewers.

#![allow(clippy::unwrap_used)]

use serde_json::{Value as Json, json};
use tellwhy_reviews::{Agreement, FormScore, Mark, checked_form, marks};

fn form(scores: Json) -> Result<Vec<FormScore>, String> {
    checked_form(serde_json::from_value(scores).unwrap())
}

fn agreement(items: &[Vec<u8>], mark: fn(u8) -> Mark) -> Agreement {
    let items: Vec<Vec<_>> = items
        .iter()
        .map(|item| item.iter().copied().map(mark).collect())
        .collect();
    Agreement::of(
        "score",
        &items
            .iter()
            .map(|item| item.iter().collect())
            .collect::<Vec<_>>(),
    )
}

#[test]
fn each_type_takes_its_values_as_people_write_them_and_no_others() {
    let form = form(json!([
        { "name": "right", "type": "boolean" },
        { "name": "stars", "type": "rating" },
        { "name": "share", "type": "number", "optional": true },
        { "name": "fault", "type": "choice", "choices": ["None", "Made up"] },
    ]))
    .unwrap();
    let given = |changes: Json| {
        let mut all = json!({ "right": true, "stars": 5, "fault": "None" });
        all.as_object_mut()
            .unwrap()
            .extend(changes.as_object().unwrap().clone());
        marks(&form, &serde_json::from_value(all).unwrap()).map(|marks| json!(marks))
    };
    assert_eq!(
        given(json!({ "right": " No", "stars": "2", "share": 0.25, "fault": "made UP" })),
        Ok(json!({ "right": 0.0, "stars": 2.0, "share": 0.25, "fault": "Made up" }))
    );
    for (changes, cause) in [
        (json!({ "right": 0.5 }), "yes or no"),
        (json!({ "stars": 0 }), "a whole number from 1 to 5"),
        (json!({ "stars": 2.5 }), "a whole number from 1 to 5"),
        (json!({ "share": "NaN" }), "a number from 0 to 1"),
        (json!({ "fault": "other" }), "one of None, Made up"),
        (json!({ "stars": null }), "give `stars` too"),
        (json!({ "star": 3 }), "did you mean"),
    ] {
        assert!(
            given(changes.clone()).unwrap_err().contains(cause),
            "{changes}"
        );
    }
}

#[test]
fn a_form_that_cannot_be_answered_is_refused() {
    for scores in [
        json!([{ "name": " ", "type": "boolean" }]),
        json!([{ "name": "a", "type": "boolean" }, { "name": "a ", "type": "rating" }]),
        json!([{ "name": "a", "type": "boolean", "max": 5 }]),
        json!([{ "name": "a", "type": "rating", "min": 5 }]),
        json!([{ "name": "a", "type": "rating", "max": 100 }]),
        json!([{ "name": "a", "type": "choice", "choices": ["x", "X"] }]),
        json!([{ "name": "a", "type": "number", "choices": ["x", "y"] }]),
    ] {
        assert!(form(scores.clone()).is_err(), "{scores}");
    }
}

#[test]
fn alpha_is_as_worked_out_from_the_pairs() {
    // Within items, the squared differences are 0, 1, 0 and 4. All eight marks make 56 ordered pairs.
    let items = [vec![1, 1], vec![2, 3], vec![4, 4], vec![1, 3], vec![5]];
    let of_numbers = agreement(&items, |mark| Mark::Number(mark.into()));
    assert_eq!((of_numbers.items, of_numbers.same_share), (4, Some(0.5)));
    let all = [1.0_f64, 1.0, 2.0, 3.0, 4.0, 4.0, 1.0, 3.0];
    let squares: f64 = all
        .iter()
        .flat_map(|a| all.iter().map(move |b| (a - b).powi(2)))
        .sum();
    assert!((of_numbers.alpha.unwrap() - (1.0 - 1.25 / (squares / 56.0))).abs() < 1e-12);
    // As words, 46 of those pairs differ.
    let of_words = agreement(&items, |mark| Mark::Choice(mark.to_string()));
    assert!((of_words.alpha.unwrap() - (1.0 - 0.5 / (46.0 / 56.0))).abs() < 1e-12);
}

#[test]
fn reviewers_who_guess_agree_no_more_than_by_chance() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut guess = || u8::from(random.f64() < 0.9);
    let items: Vec<_> = (0..5000).map(|_| vec![guess(), guess(), guess()]).collect();
    let found = agreement(&items, |mark| Mark::Number(mark.into()));
    assert!(
        found.same_share.unwrap() > 0.8 && found.alpha.unwrap().abs() < 0.03,
        "{found:?}"
    );
    assert_eq!(
        agreement(&[vec![1, 1], vec![1, 1]], |mark| Mark::Number(mark.into())).alpha,
        None
    );
}
