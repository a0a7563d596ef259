//! The presentation of results as text and as HTML.

#[cfg(feature = "html")]
mod html;
mod notes;
mod search;
mod summary;
mod table;
mod text;

#[cfg(feature = "html")]
pub use html::RunPage;
pub use summary::Summary;
