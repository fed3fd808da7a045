//! The rule language: text to typed rules, and the reference interpreter.
//!
//! [`load`] reads files through `syntax`, and `check` lowers them to [`ir`]. A [`Setup`] fixes the
//! params, and a [`Machine`] runs the rules. What each operator and built-in means is in [`ops`].

mod check;
mod formula;
mod given;
mod graft;
pub(crate) mod ir;
mod load;
mod names;
pub(crate) mod ops;
mod position;
mod program;
mod run;
mod sort;
mod sources;
mod syntax;
#[cfg(test)]
mod tests;
mod value;

pub(crate) use check::{build, builtin_names};
pub(crate) use formula::{Evaluator, Formula};
pub(crate) use given::Given;
pub(crate) use ir::{Attribute, Program, Setting, Span, Thunk, Type};
pub(crate) use load::{Extras, Includes, NoIncludes, load, undecoded_line};
pub(crate) use names::Names;
pub(crate) use position::{Claimed, Move, Played, Position};
pub(crate) use run::{Contest, Machine, Oracle, Setup, flat_name};
pub(crate) use sort::{Form, MOST_IN_MASK, Sort};
pub(crate) use sources::Sources;
#[cfg(test)]
pub(crate) use tests::{generated, program as load_text};
pub(crate) use value::{List, Query, Seen, Sketched, Value};
