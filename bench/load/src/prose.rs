//! Text in which each word follows the last as it does somewhere in a source, so that it compresses
//! as prose does.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use fastrand::Rng;

pub struct Prose {
    words: Vec<String>,
    /// For each word, those that follow it, as often as they do.
    followers: Vec<Vec<u32>>,
}

impl Prose {
    pub fn new(source: &str) -> Result<Self> {
        let is_word = |word: &&str| {
            Some(word.trim_matches(['.', ',']))
                .is_some_and(|bare| !bare.is_empty() && bare.chars().all(char::is_alphabetic))
        };
        let mut numbers = HashMap::new();
        let mut words = Vec::new();
        let mut number_of = |word| {
            *numbers.entry(word).or_insert_with(|| {
                words.push(String::from(word));
                words.len() as u32 - 1
            })
        };
        let running: Vec<u32> = source
            .split_whitespace()
            .filter(is_word)
            .map(&mut number_of)
            .collect();
        ensure!(
            running.len() > 1000,
            "give some pages of prose on standard input"
        );
        let mut followers = vec![Vec::new(); words.len()];
        running
            .iter()
            .zip(running.iter().cycle().skip(1))
            .for_each(|(word, next)| followers[*word as usize].push(*next));
        Ok(Self { words, followers })
    }

    pub fn text(&self, random: &mut Rng, length: usize) -> String {
        let mut word = random.usize(..self.words.len());
        let mut text = String::with_capacity(length * 7);
        for _ in 0..length {
            word = self.followers[word][random.usize(..self.followers[word].len())] as usize;
            text.push_str(&self.words[word]);
            text.push(' ');
        }
        text.pop();
        text
    }
}
