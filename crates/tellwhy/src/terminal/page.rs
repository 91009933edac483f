//! Styled lines.

use std::fmt::{Display, Write};

use anstyle::Style;

use super::{BOLD, Table, text};

#[derive(Default)]
pub struct Page(String);

impl Page {
    pub fn of(sentence: impl Display) -> Self {
        let mut page = Self::default();
        page.line(super::PLAIN, sentence);
        page
    }

    pub fn of_table(table: Table) -> Self {
        let mut page = Self::default();
        page.table(table);
        page
    }

    pub fn table(&mut self, table: Table) -> &mut Self {
        for (number, line) in table.lines().into_iter().enumerate() {
            self.line(if number == 0 { BOLD } else { super::PLAIN }, line);
        }
        self
    }

    /// Adds to the current line.
    pub fn put(&mut self, style: Style, words: impl Display) -> &mut Self {
        _ = write!(
            self.0,
            "{style}{}{style:#}",
            text::harmless(&words.to_string())
        );
        self
    }

    pub fn end_line(&mut self) -> &mut Self {
        self.0.push('\n');
        self
    }

    pub fn line(&mut self, style: Style, words: impl Display) -> &mut Self {
        self.put(style, words).end_line()
    }

    /// A title, after a blank line unless the page begins with it.
    pub fn heading(&mut self, title: impl Display) -> &mut Self {
        if !self.0.is_empty() {
            self.end_line();
        }
        self.line(BOLD, title)
    }

    pub(super) fn into_text(self) -> String {
        self.0
    }
}
