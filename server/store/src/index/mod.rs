//! The index by which calls are searched.
//!
//! SQL indexes would cost every call a write for each filter and each word. So calls are indexed
//! in batches, a moment after they are recorded. Each batch becomes a *segment*: its calls in the
//! order of their starts, and for each *term* the calls that have it. Segments never change, and
//! small ones are merged. Terms are stored as keyed hashes, and every page is sealed.
//!
//! A call that was held is indexed again when it ends. The index therefore only proposes calls, and
//! their rows decide.

mod pages;
mod segment;
mod summary;
pub(crate) mod terms;
#[cfg(test)]
mod testing;
mod upkeep;
pub(crate) mod walk;

pub use self::segment::Doc;
pub(crate) use self::{
    pages::{Index, SealedSegment},
    segment::Contents,
};
