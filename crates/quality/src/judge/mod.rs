//! What a judge is asked, about which traces, and how its reply is read. The server makes the
//! calls.

mod case;
mod prompt;
mod rubric;
mod sampling;
mod settings;
mod shown;

pub use case::{Case, Section};
pub use prompt::{Prompt, Verdict};
pub use rubric::{About, Rubric};
pub use sampling::Sampling;
pub use settings::JudgeSettings;
