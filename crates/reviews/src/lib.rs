//! People's reviews of answers: the form that they fill in, and how far they agree.

mod agreement;
mod form;

pub use agreement::{Agreement, mean_distance};
pub use form::{FormScore, Mark, Marks, ScoreType, checked_form, marks};
