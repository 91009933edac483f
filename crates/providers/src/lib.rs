//! Requests to models, with no I/O.
//!
//! A [`Request`] means the same to every provider. An [`Endpoint`] writes it in its provider's shape, and reads the
//! [`Reply`]. Each API has a file in `apis`.

mod apis;
mod endpoint;
mod reply;
mod request;

pub use apis::{Api, HttpRequest, Stream, embedding_request, embeddings, rename_token_limit};
pub use endpoint::{Endpoint, Endpoints};
pub use reply::Reply;
pub use request::{Format, Media, Message, PARAMETERS, Part, Request, Role, Tool, ToolCall};
