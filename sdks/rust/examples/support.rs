//! A support bot with every stage, and a canned model so that it needs no account.
//!
//! Start `tellwhy serve`, and run `cargo run --example support`. With
//! `OTEL_TRACES_EXPORTER=console` it needs no server.

use std::error::Error;

use serde_json::{Value as Json, json};
use tellwhy_sdk::{self as tellwhy, Chunk, Settings, Template};

const QUESTION: &str = "When is my refund due?";

/// Streams as OpenAI does, and is overloaded at the first attempt.
fn model(attempt: u32) -> Vec<Result<Json, &'static str>> {
    let word = |word| Ok(json!({ "id": "reply-1", "choices": [{ "delta": { "content": word } }] }));
    let usage = json!({ "choices": [], "usage": { "prompt_tokens": 40, "completion_tokens": 4 } });
    if attempt == 0 {
        vec![Err("overloaded")]
    } else {
        vec![word("In five "), word("days."), Ok(usage)]
    }
}

fn answer() -> Result<String, Box<dyn Error>> {
    let template = Template::new(
        "support",
        [
            ("system", "Answer from:\n\n{context}"),
            ("user", "{question}"),
        ],
    );
    tellwhy::route("gpt-4o-mini").temperature(0.2);
    let hits = vec![
        Chunk::new("shipping", "Orders ship daily. ".repeat(40)),
        Chunk::new("refunds", "Refunds take five days."),
    ];
    let hits = tellwhy::retrieve(QUESTION).version("index-7").found(hits);
    let hits = tellwhy::rerank("by-hand").found(hits.into_iter().rev().collect());
    let prompt = template
        .with(hits)
        .budget(100)
        .variable("question", QUESTION)
        .assemble()?;

    let mut attempts = (0..3).map(|attempt| {
        let chunks = tellwhy::inference("gpt-4o-mini", &prompt.messages)
            .provider("openai")
            .iter(model(attempt));
        chunks
            .map(|chunk| {
                Ok(chunk?["choices"][0]["delta"]["content"]
                    .as_str()
                    .unwrap_or_default()
                    .to_owned())
            })
            .collect()
    });
    let answer: String = attempts
        .find_map(Result::<_, &str>::ok)
        .ok_or("the model did not answer")?;
    tellwhy::validate()
        .schema("plain-text")
        .result(!answer.is_empty(), None);
    tellwhy::judge("grounded")
        .rubric("grounded@1")
        .score(answer.contains("five days"));
    Ok(answer)
}

fn main() -> Result<(), Box<dyn Error>> {
    let _flush_at_exit = Settings::default().service("shop").release("v13").init();
    let request = tellwhy::request()
        .tenant("acme")
        .user("u-17")
        .feature("help");
    let trace_id = request.trace_id();
    request.run(|request| {
        println!("{}", tellwhy::observe("answer", QUESTION, answer)?);
        tellwhy::audit(true, Some(30.0));
        request.outcome(true);
        Ok::<_, Box<dyn Error>>(())
    })?;
    tellwhy::feedback(&trace_id, true);
    println!("tellwhy trace {trace_id}");
    Ok(())
}
