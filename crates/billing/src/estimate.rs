//! Token counts for calls that report none.

/// The tokenizer's time grows with the square of an unbroken run, so it is fed in slices.
const SLICE_BYTES: usize = 1024;
/// Past this much, the rest of a text is taken to be like its beginning.
const SAMPLE_BYTES: usize = 256 * 1024;

/// By OpenAI's `o200k_base`, whatever the model: other providers do not publish their tokenizers.
pub fn count_tokens(text: &str) -> u64 {
    let tokenizer = tiktoken_rs::o200k_base_singleton();
    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let mut rest = sample;
    let mut tokens = 0;
    while !rest.is_empty() {
        let limit = rest.floor_char_boundary(SLICE_BYTES);
        let before_a_word = rest[..limit]
            .rfind(' ')
            .filter(|space| *space > 0 && limit < rest.len());
        let (slice, remainder) = rest.split_at(before_a_word.unwrap_or(limit));
        tokens += tokenizer.encode_ordinary(slice).len() as u64;
        rest = remainder;
    }
    tokens * text.len() as u64 / sample.len().max(1) as u64
}
