//! Sets of tuples of natural numbers, as minimal automata that read their digits in step.

mod algebra;
mod dfa;
mod learn;
mod linear;
mod numeration;
mod reader;
#[cfg(test)]
mod tests;
mod words;

pub(crate) use algebra::Connective;
pub(crate) use dfa::{Automata, Dfa, Track};
pub(crate) use learn::Sample;
pub(crate) use linear::Sign;
pub(crate) use numeration::Numeration;
pub(crate) use reader::Reader;
pub(crate) use words::Table;
