//! `/prices` and `POST /reprice`

use axum::Json;
use axum::extract::State;
use axum::extract::rejection::JsonRejection;
use serde::{Deserialize, Serialize};
pub use tellwhy_billing::PRICE_LIST_URL;
pub use tellwhy_store::Repriced;
use tellwhy_store::{PriceSource, ProjectId};
use utoipa::ToSchema;

use crate::error::ApiResult;
use crate::{App, ErrorBody};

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
}

type Body = Result<Json<NewPrices>, JsonRejection>;

/// The prices in use
#[utoipa::path(get, path = "/prices", operation_id = "getPrices", responses((status = 200, body = PricesInUse)))]
pub(super) async fn show(State(app): State<App>) -> ApiResult<PricesInUse> {
    let reader = app.store.reader(ProjectId::DEFAULT);
    Ok(Json(PricesInUse { list: reader.prices().await?.list_version().to_owned(), file: reader.price_file().await? }))
}

/// Set the price file: own models, discounts and paid tools
#[utoipa::path(
    put, path = "/prices/file", operation_id = "setPriceFile", request_body = NewPrices,
    responses((status = 200, body = PricesInUse), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn set_file(app: State<App>, body: Body) -> ApiResult<PricesInUse> {
    set(app, PriceSource::File, body).await
}

/// Replace the bundled `genai-prices` list with a newer one
#[utoipa::path(
    put, path = "/prices/list", operation_id = "setPriceList", request_body = NewPrices,
    responses((status = 200, body = PricesInUse), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn set_list(app: State<App>, body: Body) -> ApiResult<PricesInUse> {
    set(app, PriceSource::List, body).await
}

async fn set(app: State<App>, source: PriceSource, body: Body) -> ApiResult<PricesInUse> {
    // What came before the change is billed at the prices before it, however far settling had got.
    app.store.settle_all().await?;
    app.store.set_prices(ProjectId::DEFAULT, source, body?.text.as_deref()).await?;
    show(app).await
}

/// Bill the stored traces again, at the prices in use
#[utoipa::path(post, path = "/reprice", operation_id = "reprice", responses((status = 200, body = Repriced)))]
pub(super) async fn reprice(State(app): State<App>) -> ApiResult<Repriced> {
    app.store.settle_all().await?;
    Ok(Json(app.store.reprice(ProjectId::DEFAULT).await?))
}
