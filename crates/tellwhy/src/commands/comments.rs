//! `tellwhy comments` and `tellwhy comment`

use anyhow::Result;
use axum::http::Method;
use tellwhy_server::api::comments::{Comment, CommentList, NewComment};

use super::Api;
use crate::client::Call;
use crate::terminal::amounts::{moment, zone};
use crate::terminal::{BOLD, DIM, Output, PLAIN, Page};

#[derive(clap::Args)]
pub struct Args {
    /// The trace's id, or its beginning
    trace: String,
    /// Delete the comment with this id
    #[arg(long, value_name = "ID")]
    delete: Option<String>,
}

#[derive(clap::Args)]
pub struct AddArgs {
    /// The trace's id, or its beginning
    trace: String,
    /// What to say
    text: String,
    /// The span that it is about
    #[arg(long, value_name = "ID")]
    span: Option<String>,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        let Some(id) = self.delete else {
            return api
                .show(Call::get(&["traces", &self.trace, "comments"]), list)
                .await;
        };
        let call = Call::send(
            Method::DELETE,
            &["traces", &self.trace, "comments", &id],
            &(),
        )?;
        api.show(call, |_: serde_json::Value| {
            Page::of(format_args!("Deleted comment {id}."))
        })
        .await
    }
}

impl AddArgs {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        let comment = NewComment {
            text: self.text,
            span_id: self.span,
        };
        let call = Call::send(Method::POST, &["traces", &self.trace, "comments"], &comment)?;
        api.show(call, |comment: Comment| {
            Page::of(format_args!("Added comment {}.", comment.id))
        })
        .await
    }
}

fn list(CommentList { comments }: CommentList) -> Page {
    if comments.is_empty() {
        return Page::of("This trace has no comments.");
    }
    let mut page = Page::default();
    for comment in comments {
        let span = comment
            .span_id
            .map(|id| format!(", on span {id}"))
            .unwrap_or_default();
        let kind = if comment.is_correction {
            ", a corrected answer"
        } else {
            ""
        };
        page.put(BOLD, &comment.author);
        page.line(
            DIM,
            format_args!(
                "  {} {}{span}{kind}  ({})",
                moment(comment.time),
                zone(),
                comment.id
            ),
        );
        let text = comment.text.unwrap_or("[no text]".into());
        text.lines()
            .for_each(|line| _ = page.line(PLAIN, format_args!("  {line}")));
    }
    page
}
