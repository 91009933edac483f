//! `GET /templates`

pub use tellwhy_api::{Template, TemplateList, TemplateVersion};

use super::read::{Read, answer};
use crate::ErrorBody;
use crate::error::ApiResult;

/// Each template with its versions: those that the application names, and those inferred from its prompts
#[utoipa::path(get, path = "/templates", operation_id = "listTemplates",
    params(("where" = Option<Vec<String>>, Query), ("wait" = Option<bool>, Query)),
    responses((status = 200, body = TemplateList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<TemplateList> {
    answer(
        read.begin(&["where"])
            .await?
            .templates(&read.filter("where")?),
    )
    .await
}
