//! Dictionaries and lists as Python's `repr` writes them.

use serde_json::Value as Json;

use crate::json;

/// `None` if the text holds anything but literals.
pub fn parse_repr(text: &str) -> Option<Json> {
    let mut converted = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find(['\'', '"']) {
        converted += &with_json_words(&rest[..at]);
        let (string, after) = string_literal(&rest[at..])?;
        converted += &Json::String(string).to_string();
        rest = after;
    }
    json::parse(&(converted + &with_json_words(rest)))
}

fn with_json_words(text: &str) -> String {
    text.replace("None", "null")
        .replace("True", "true")
        .replace("False", "false")
}

/// The string that the text begins with, and what follows it.
fn string_literal(text: &str) -> Option<(String, &str)> {
    let mut characters = text.chars();
    let quote = characters.next()?;
    let mut string = String::new();
    loop {
        let character = match characters.next()? {
            end if end == quote => return Some((string, characters.as_str())),
            '\\' => match characters.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'x' => code_point(&mut characters, 2)?,
                'u' => code_point(&mut characters, 4)?,
                'U' => code_point(&mut characters, 8)?,
                itself => itself,
            },
            plain => plain,
        };
        string.push(character);
    }
}

fn code_point(characters: &mut std::str::Chars, digits: usize) -> Option<char> {
    let number = u32::from_str_radix(&characters.take(digits).collect::<String>(), 16).ok()?;
    Some(char::from_u32(number).unwrap_or(char::REPLACEMENT_CHARACTER))
}
