//! A span's name is metadata, but the instrumentors of CrewAI name a task's span by what the task
//! says.

use tellwhy_model::{Records, Value};

const SENT_NAME: &str = "tellwhy.span_name";

/// Such a name moves to an attribute, where it is text.
pub(crate) fn move_text_out_of_names(records: &mut Records) {
    for span in records
        .spans
        .iter_mut()
        .filter(|span| span.origin.scope_name.contains("crewai"))
    {
        let plain = match span.name.rsplit_once('.') {
            Some(("crewai", _)) | None => continue,
            Some((_, "task")) => "crewai.task",
            Some((_, "_execute_core")) => "crewai._execute_core",
            Some(_) => continue,
        };
        let raw = Value::String(std::mem::replace(&mut span.name, plain.into()));
        span.attributes
            .edit(|entries| entries.push((SENT_NAME.into(), raw)));
    }
}
