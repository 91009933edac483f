//! `/prices` and `POST /reprice`

use axum::Json;
use serde::{Deserialize, Serialize};
pub use tellwhy_api::Repriced;
pub use tellwhy_billing::PRICE_LIST_URL;
use tellwhy_store::PriceSource;
use utoipa::ToSchema;

use super::change::{Body, Change};
use super::read::Read;
use crate::ErrorBody;
use crate::error::ApiResult;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PricesInUse {
    /// The version of the `genai-prices` list.
    pub list: String,
    /// The price file, in TOML.
    pub file: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct NewPrices {
    /// Null takes away what was set.
    pub text: Option<String>,
    /// The text that this was edited from, empty if there was none. If it has changed since, the reply is a 409.
    #[serde(default)]
    pub replaces: Option<String>,
}

/// The prices in use
#[utoipa::path(get, path = "/prices", operation_id = "getPrices", responses((status = 200, body = PricesInUse)))]
pub(super) async fn show(read: Read) -> ApiResult<PricesInUse> {
    let reader = read.begin(&[]).await?;
    Ok(Json(PricesInUse {
        list: reader.prices().await?.list_version().to_owned(),
        file: reader.price_file().await?,
    }))
}

/// Set the price file: own models, discounts and paid tools
#[utoipa::path(
    put, path = "/prices/file", operation_id = "setPriceFile", request_body = NewPrices,
    responses((status = 200, body = PricesInUse), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn set_file(
    Change(admin): Change,
    read: Read,
    body: Body<NewPrices>,
) -> ApiResult<PricesInUse> {
    let Json(NewPrices { text, replaces }) = body?;
    admin
        .set_prices(PriceSource::File, text.as_deref(), replaces.as_deref())
        .await?;
    show(read).await
}

/// Replace the bundled `genai-prices` list with a newer one
#[utoipa::path(
    put, path = "/prices/list", operation_id = "setPriceList", request_body = NewPrices,
    responses((status = 200, body = PricesInUse), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn set_list(
    Change(admin): Change,
    read: Read,
    body: Body<NewPrices>,
) -> ApiResult<PricesInUse> {
    let Json(NewPrices { text, replaces }) = body?;
    admin
        .set_prices(PriceSource::List, text.as_deref(), replaces.as_deref())
        .await?;
    show(read).await
}

/// Bill the stored traces again, at the prices in use
#[utoipa::path(post, path = "/reprice", operation_id = "reprice", responses((status = 200, body = Repriced)))]
pub(super) async fn reprice(Change(admin): Change) -> ApiResult<Repriced> {
    Ok(Json(admin.reprice().await?))
}
