//! The template language: Jinja's variables, conditions and loops, and nothing that could take a
//! server's memory or time.

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::LazyLock;

use minijinja::machinery::{Token, tokenize};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Serde, ValueKind};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior, Value};
use serde_json::Value as Json;

use crate::Variables;

const MAX_OUTPUT_BYTES: usize = 8 << 20;
const FUEL: u64 = 1_000_000;
const MAX_LOOPS: i32 = 3;
const MAX_TOKENS_A_TAG: usize = 200;
const MAX_ELIFS: usize = 100;
/// A bracket after any other name would call it.
const KEYWORDS: [&str; 9] = ["and", "elif", "else", "for", "if", "in", "is", "not", "or"];
const TAGS: [&str; 6] = ["if", "elif", "else", "endif", "for", "endfor"];
const FILTERS: [&str; 11] = [
    "default", "first", "items", "join", "last", "length", "lower", "title", "tojson", "trim",
    "upper",
];

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    // A tag on a line of its own leaves no empty line behind.
    let syntax = SyntaxConfig::builder()
        .keep_trailing_newline(true)
        .trim_blocks(true)
        .lstrip_blocks(true)
        .build();
    environment.set_syntax(syntax.unwrap_or_default());
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_fuel(Some(FUEL));
    environment
        .set_formatter(|output, _, value| output.write_str(&shown(value)?).map_err(|_| too_long()));
    environment.add_filter("tojson", |value: &Value| json_of(value));
    environment.add_filter("join", |list: &Value, between: Option<&str>| {
        let mut text = Bounded::default();
        for (place, item) in list.try_iter()?.enumerate() {
            let between = between.filter(|_| place > 0).unwrap_or_default();
            write!(text, "{between}{}", shown(&item)?).map_err(|_| too_long())?;
        }
        Ok::<_, Error>(text.into_string())
    });
    let globals: Vec<_> = environment
        .globals()
        .map(|(name, _)| name.to_owned())
        .collect();
    globals
        .iter()
        .for_each(|name| environment.remove_global(name));
    environment
});

#[derive(Default)]
struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_OUTPUT_BYTES {
            return Err(std::io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Bounded {
    fn into_string(self) -> String {
        String::from_utf8_lossy(&self.0).into_owned()
    }
}

fn too_long() -> Error {
    ErrorKind::WriteFailure.into()
}

fn json_of(value: &Value) -> Result<String, Error> {
    let mut json = Bounded::default();
    serde_json::to_writer(&mut json, value).map_err(|_| too_long())?;
    Ok(json.into_string())
}

/// Text is itself, null is nothing, and all else is JSON, so that every SDK writes the same.
fn shown(value: &Value) -> Result<String, Error> {
    match value.kind() {
        ValueKind::String => Ok(value.to_string()),
        ValueKind::None | ValueKind::Undefined => Ok(String::new()),
        _ => json_of(value),
    }
}

/// JavaScript cannot tell 2.0 from 2, so no SDK writes the fraction of a whole number.
pub(crate) fn printable(variables: &Variables) -> Variables {
    fn plain(value: &Json) -> Json {
        match value {
            Json::Number(number) if number.is_f64() => {
                let whole = number
                    .as_f64()
                    .filter(|float| float.fract() == 0.0 && float.abs() < 2_f64.powi(63));
                whole.map_or(value.clone(), |float| (float as i64).into())
            }
            Json::Array(items) => items.iter().map(plain).collect(),
            Json::Object(fields) => printable(fields).into(),
            other => other.clone(),
        }
    }
    variables
        .iter()
        .map(|(name, value)| (name.clone(), plain(value)))
        .collect()
}

/// A template that gives exactly this text.
pub fn literal(text: &str) -> String {
    let mut written = String::with_capacity(text.len());
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        // What follows the last letter may be a variable.
        match (letter, letters.peek()) {
            ('{', None | Some('{' | '%' | '#')) => written += r#"{{"{"}}"#,
            _ => written.push(letter),
        }
    }
    written
}

/// Gives the variables that the template reads.
pub(crate) fn check(source: &str) -> Result<BTreeSet<String>, String> {
    let tokens = tokenize(source, false, ENVIRONMENT.syntax().clone()).map_while(Result::ok);
    let tokens: Vec<_> = tokens.map(|(token, _)| token).collect();
    check_depth(&tokens)?;
    let template = ENVIRONMENT.template_from_str(source).map_err(|fault| {
        format!(
            "its line {} is not a template ({}); for a brace that is only text, write {}",
            fault.line().unwrap_or(1),
            fault.detail().unwrap_or("a tag is not closed"),
            literal("{")
        )
    })?;
    let is_call = |three: &[Token]| match three {
        [Token::Pipe | Token::Ident("is" | "not"), ..] => false,
        [_, Token::Ident(name), Token::ParenOpen] => !KEYWORDS.contains(name),
        _ => false,
    };
    if tokens.windows(3).any(is_call) {
        return Err(format!(
            "its text calls a function, which a prompt cannot do; use one of the filters {}",
            FILTERS.join(", ")
        ));
    }
    // Assignments, arithmetic and nested loops can each double a value many times over.
    let mut loops = 0;
    for pair in tokens.windows(2) {
        match pair {
            [Token::BlockStart, Token::Ident("for")] => loops += 1,
            [Token::BlockStart, Token::Ident("endfor")] => loops -= 1,
            _ => {}
        }
        let refusal = match pair {
            _ if loops > MAX_LOOPS => format!("has over {MAX_LOOPS} loops within one another"),
            [Token::BlockStart, Token::Ident(tag)] if !TAGS.contains(tag) => {
                format!("has the tag `{tag}`; use {}", TAGS.join(", "))
            }
            [Token::Pipe, Token::Ident(filter)] if !FILTERS.contains(filter) => {
                format!("has the filter `{filter}`; use {}", FILTERS.join(", "))
            }
            [
                _,
                Token::Mul | Token::Pow | Token::Plus | Token::Tilde | Token::Mod,
            ] => "has arithmetic, which a prompt cannot do; give the result as a variable".into(),
            _ => continue,
        };
        return Err(format!("its text {refusal}"));
    }
    Ok(template.undeclared_variables(false).into_iter().collect())
}

/// The engine goes a level deeper for each link of a chain, such as `a|upper|upper` or `elif`, and could overflow its stack.
fn check_depth(tokens: &[Token]) -> Result<(), String> {
    let mut tags = tokens.split(|token| matches!(token, Token::VariableEnd | Token::BlockEnd));
    let elifs = tokens
        .iter()
        .filter(|token| matches!(token, Token::Ident("elif")));
    if tags.any(|tag| tag.len() > MAX_TOKENS_A_TAG) || elifs.count() > MAX_ELIFS {
        return Err(format!(
            "its text has over {MAX_ELIFS} of `elif`, or a tag of over {MAX_TOKENS_A_TAG} words and signs; give the result as a variable"
        ));
    }
    Ok(())
}

pub(crate) fn render(source: &str, variables: &Variables) -> Result<String, String> {
    let mut text = Bounded::default();
    let template = ENVIRONMENT.template_from_str(source);
    let rendered = template.and_then(|template| {
        template
            .render_captured_to(Serde(variables), &mut text)
            .map(drop)
    });
    rendered.map_err(|fault| match fault.kind() {
        ErrorKind::UndefinedError => {
            let read = check(source).unwrap_or_default();
            let missing: Vec<_> = read
                .iter()
                .filter(|name| !variables.contains_key(*name))
                .collect();
            match &missing[..] {
                [] => format!(
                    "line {} of the prompt reads a field that its variable lacks",
                    fault.line().unwrap_or(1)
                ),
                _ => format!(
                    "the prompt needs a value for {}",
                    missing
                        .iter()
                        .map(|name| format!("`{name}`"))
                        .collect::<Vec<_>>()
                        .join(", ")
                ),
            }
        }
        ErrorKind::WriteFailure | ErrorKind::OutOfFuel => format!(
            "the prompt comes to over {} MiB or {FUEL} steps; give it less to loop over",
            MAX_OUTPUT_BYTES >> 20
        ),
        _ => format!(
            "line {} of the prompt cannot be filled in with these variables",
            fault.line().unwrap_or(1)
        ),
    })?;
    Ok(text.into_string())
}
