//! A theorem that was found and proved from the rules alone.

use std::sync::Arc;

#[derive(Debug)]
pub(crate) struct Theorem {
    pub name: Arc<str>,
    /// Comments that state it, and perhaps a `theory` block. It can be pasted into the rules.
    pub text: Arc<str>,
    pub formula: Option<GrundyFormula>,
}

/// The pieces of a theorem's text, for one about a sum to be made of.
#[derive(Debug)]
pub(crate) struct GrundyFormula {
    pub helpers: String,
    pub guard: String,
    pub expression: String,
}
