//! What a person reads. All text from outside goes through [`Page`] or [`Table`], which make it
//! harmless.

pub mod amounts;
mod page;
mod table;
pub mod text;

use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
pub use page::Page;
pub use table::Table;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// What a command prints.
pub enum Output {
    Page(Page),
    Json(bytes::Bytes),
    /// CSV or Markdown, already made harmless.
    Plain(Vec<u8>),
    /// It is printed, and the exit code is then 1.
    NotPassed(Box<Output>),
}

impl Output {
    /// `reword` is given each line that is a hint of ours, or names one of our commands.
    pub fn into_plain_text(self, reword: fn(&str) -> String) -> String {
        let plain = |styled: &str| {
            let line = anstream::adapter::strip_str(styled).to_string();
            let is_all_dim =
                styled.starts_with(&DIM.to_string()) && styled.matches('\u{1b}').count() == 2;
            if is_all_dim || line.contains("`tellwhy ") || line.contains(": tellwhy ") {
                reword(&line)
            } else {
                line
            }
        };
        match self {
            Self::Page(page) => page.into_text().split_inclusive('\n').map(plain).collect(),
            Self::Json(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            Self::Plain(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            Self::NotPassed(output) => output.into_plain_text(reword),
        }
    }

    pub fn print(self) -> anyhow::Result<()> {
        let written = match self {
            Self::Page(page) => anstream::stdout().write_all(page.into_text().as_bytes()),
            Self::NotPassed(output) => return output.print(),
            Self::Plain(bytes) => io::stdout().write_all(&bytes),
            Self::Json(json) if io::stdout().is_terminal() => {
                let indented = serde_json::to_string_pretty(&serde_json::from_slice::<
                    serde_json::Value,
                >(&json)?)?;
                writeln!(io::stdout(), "{}", text::harmless_json(&indented))
            }
            Self::Json(json) => writeln!(
                io::stdout(),
                "{}",
                text::harmless_json(&String::from_utf8_lossy(&json))
            ),
        };
        match written.and_then(|()| io::stdout().flush()) {
            // The reader, such as `head`, has had enough.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => Ok(written?),
        }
    }
}

/// A line on standard error. `level` is `error`, `warning` or `note`.
pub fn complain(level: &str, message: &str) {
    let style = if level == "error" { RED } else { YELLOW }.bold();
    let lines: Vec<_> = message.lines().map(text::harmless).collect();
    _ = writeln!(
        anstream::stderr(),
        "{style}{level}:{style:#} {}",
        lines.join("\n")
    );
}

/// `undone` says what has not happened, if the answer is no.
pub fn confirm(question: &str, undone: &str) -> anyhow::Result<()> {
    let answer = ask(&format!("{question} [y/N]"))?;
    anyhow::ensure!(
        matches!(answer.to_lowercase().as_str(), "y" | "yes"),
        "{undone}; answer `y`, or give --yes"
    );
    Ok(())
}

/// With `yes` it only says what it would have asked.
pub fn confirm_unless(yes: bool, statement: &str, undone: &str) -> anyhow::Result<()> {
    if yes {
        complain("note", statement);
        return Ok(());
    }
    confirm(&format!("{statement} Go on?"), undone)
}

pub fn ask(question: &str) -> io::Result<String> {
    write!(io::stderr(), "{} ", text::harmless(question))?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(answer.trim().to_owned())
}
