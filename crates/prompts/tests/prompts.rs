//! Filling a prompt in, what a template may not do, and who gets a canary.

#![allow(clippy::unwrap_used)]

use serde_json::{Value as Json, json};
use tellwhy_model::Time;
use tellwhy_prompts::{Canary, ChatMessage, Definition, Label, literal};

fn rendered(messages: &Json, variables: &Json) -> Result<Json, String> {
    let definition = Definition::from_file(json!({ "model": "m", "messages": messages }))?;
    let request = definition.render(variables.as_object().unwrap(), &[])?;
    Ok(json!(ChatMessage::all_of(&request.messages)))
}

fn filled(template: &str, variables: Json) -> Result<String, String> {
    let messages = rendered(
        &json!([{ "role": "user", "content": template }]),
        &variables,
    )?;
    Ok(messages[0]["content"]
        .as_str()
        .unwrap_or_default()
        .to_owned())
}

fn label(version: u32, canary: u32, share: f64) -> Label {
    Label {
        label: "production".into(),
        version: Some(version),
        canary: Some(Canary {
            version: canary,
            share,
        }),
        is_rollback: false,
        time: Time(0),
        who: String::new(),
    }
}

#[test]
fn the_server_gives_what_the_sdks_give() {
    let cases: Json = std::fs::read_to_string("../../sdks/prompt-cases.json")
        .unwrap()
        .parse()
        .unwrap();
    for case in cases["renders"].as_array().unwrap() {
        let expected = (case["is_refused"] != true).then(|| case["rendered"].clone());
        assert_eq!(
            rendered(&case["messages"], &case["variables"]).ok(),
            expected,
            "{}",
            case["name"]
        );
    }
    for case in cases["canaries"].as_array().unwrap() {
        let [version, canary] =
            ["version", "canary"].map(|name| case[name].as_u64().unwrap() as u32);
        let [prompt, session] = ["prompt", "session"].map(|name| case[name].as_str().unwrap());
        let gets =
            label(version, canary, case["share"].as_f64().unwrap()).version_for(prompt, session);
        assert_eq!(json!(gets), case["gets"], "{case}");
    }
}

#[test]
fn conditions_and_loops_leave_no_empty_lines() {
    let template = "{% if vip %}\nBe formal.\n{% endif %}\n{% for page in pages %}\n{{ loop.index }}. {{ page.text }}\n{% endfor %}\n{{ order }}";
    let variables = json!({ "pages": [{ "text": "<a> & b" }, { "text": "{{ order }}" }], "order": { "id": 7, "paid": true } });
    assert_eq!(
        filled(template, variables).unwrap(),
        "1. <a> & b\n2. {{ order }}\n{\"id\":7,\"paid\":true}"
    );
}

#[test]
fn a_fault_is_named() {
    let many = json!({ "all": vec![0; 2000], "text": "x".repeat(100_000) });
    for (template, expected) in [
        (
            "{{ name }} and {{ plan }}",
            "needs a value for `name`, `plan`",
        ),
        ("Reply as {{\"a\": 1}", "line 1 is not a template"),
        ("{% include 'secrets' %}", "message 1"),
        ("{% set a = text %}", "the tag `set`"),
        ("{{ text * 99999 }}", "arithmetic"),
        ("{{ text | indent(999999999) }}", "the filter `indent`"),
        ("{{ range(99999) }}", "calls a function"),
        ("{{ text.upper() }}", "calls a function"),
        ("{% for a in all %}{{ text }}{% endfor %}", "over 8 MiB"),
        (
            "{% for a in all %}{% for b in all %}{% for c in all %}{% endfor %}{% endfor %}{% endfor %}",
            "steps",
        ),
        ("{{ all | join(text) }}", "over 8 MiB"),
    ] {
        let fault = filled(template, many.clone()).unwrap_err();
        assert!(fault.contains(expected), "{template}: {fault}");
    }
    let file =
        json!({ "model": "m", "temprature": 1, "messages": [{ "role": "user", "content": "Hi" }] });
    assert!(
        Definition::from_file(file)
            .unwrap_err()
            .contains("did you mean `temperature`?")
    );
}

#[test]
fn no_chain_is_long_enough_to_overflow_the_stack() {
    for [start, link, end] in [
        ["{{ a", "|upper", " }}"],
        ["{{ a", ".a", " }}"],
        ["{{ a", "[0]", " }}"],
        ["{{ a", " or a", " }}"],
        ["{{ a", " - 1", " }}"],
        ["{{ a", " if a else a", " }}"],
        ["{{ ", "not ", "a }}"],
        ["{{ ", "(", "a }}"],
        ["{{ ", "[", "a }}"],
        ["{% if a %}", "{% elif a %}", "{% endif %}"],
        ["", "{% if a %}", ""],
    ] {
        let of = |links| {
            filled(
                &format!("{start}{}{end}", link.repeat(links)),
                json!({ "a": "x" }),
            )
        };
        // The longest that are let through must not overflow it either.
        [45, 65, 95, 190]
            .into_iter()
            .for_each(|links| _ = of(links));
        assert!(of(30_000).is_err(), "{link}");
    }
}

#[test]
fn any_text_can_be_written_as_a_template_that_gives_it() {
    let pieces = [
        "{", "}", "{{", "}}", "{%", "%}", "{#", "#}", "-", "\"", "\\", " ", "\n", "a", "é",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let text: String = (0..rng.usize(1..8))
            .map(|_| pieces[rng.usize(..pieces.len())])
            .collect();
        let template = format!("{}{{{{slot}}}}{0}", literal(&text));
        assert_eq!(
            filled(&template, json!({ "slot": "x" })),
            Ok(format!("{text}x{text}"))
        );
    }
}

#[test]
fn a_canary_gets_its_share_and_keeps_its_sessions_as_that_grows() {
    let drawn = |share| {
        let label = label(1, 2, share);
        (0..10_000)
            .filter(move |session| label.version_for("support", &format!("s-{session}")) == Some(2))
    };
    let larger: Vec<_> = drawn(0.5).collect();
    assert!((900..1100).contains(&drawn(0.1).count()) && (4850..5150).contains(&larger.len()));
    assert!(drawn(0.1).all(|session| larger.binary_search(&session).is_ok()));
}
