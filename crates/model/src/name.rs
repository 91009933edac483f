//! Names, ids and versions.

use crate::sha256;

/// The most that is kept of one.
pub const MAX_NAME_BYTES: usize = 512;

/// A long name ends in a hash of the whole, so that two which begin alike stay two.
pub fn shortened(mut name: String) -> String {
    const KEPT_WHOLE: usize = MAX_NAME_BYTES - 4;
    const HASH_BYTES: usize = 12;
    if name.len() > KEPT_WHOLE {
        let ending = format!("…{}", hex::encode(&sha256(name.as_bytes())[..HASH_BYTES]));
        name.truncate(name.floor_char_boundary(KEPT_WHOLE - ending.len()));
        name += &ending;
    }
    name
}

/// The words of `snake_case`, `camelCase` or `dotted.names`, in lower case.
pub fn words_of(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut follows_lower_case = false;
    for character in name.chars() {
        if !character.is_alphanumeric() || (follows_lower_case && character.is_uppercase()) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| character.is_alphanumeric()) {
            word.extend(character.to_lowercase());
        }
        follows_lower_case = character.is_lowercase();
    }
    words.retain(|word| !word.is_empty());
    words
}
