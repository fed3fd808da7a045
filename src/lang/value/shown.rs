//! Values with the sort that people see them as. Rules never compute with these.

use std::sync::Arc;

use super::{List, Value};
use crate::lang::{Form, Sort};

#[derive(Debug)]
pub(crate) struct Shown {
    pub sort: Sort,
    pub held: Value,
}

/// The outermost layer of a [`Shown`] value.
pub(crate) enum Seen {
    Text(String),
    None,
    /// What an optional value holds.
    Just(Value),
    List(Vec<Value>),
    Tuple(Vec<Value>),
    Set(Vec<Value>),
    Dict(Vec<(Value, Value)>),
}

impl Shown {
    pub fn seen(&self) -> Seen {
        if matches!(self.sort, Sort::Text | Sort::Name) {
            return Seen::Text(self.held.letters());
        }
        let parts = self.sort.open(&self.held);
        match (self.sort.form(), &parts[..]) {
            (Some(Form::Optional), [Value::Int(1), value]) => Seen::Just(value.clone()),
            (Some(Form::Optional), _) => Seen::None,
            (Some(Form::Dict), [keys, values]) => {
                Seen::Dict(keys.shown_items().into_iter().zip(values.shown_items()).collect())
            }
            (Some(Form::Set), _) => Seen::Set(parts),
            (Some(_), _) => Seen::Tuple(parts),
            (None, _) => Seen::List(parts),
        }
    }
}

impl Value {
    pub fn shown(sort: Sort, held: Self) -> Self {
        Self::Shown(Arc::new(Shown { sort, held }))
    }

    /// Text, as people see it.
    pub fn text(text: &str) -> Self {
        Self::shown(Sort::Text, Self::codes(text))
    }

    /// Text, as the rules hold it.
    pub fn codes(text: &str) -> Self {
        List::from_ints(text.chars().map(|c| u32::from(c).into()).collect()).into()
    }

    /// A list of one. Those of ASCII codes are shared, since every character of a text is one.
    #[inline]
    pub(in crate::lang) fn letter(code: i64) -> Self {
        thread_local! {
            static ASCII: Vec<List> = (0..128).map(|code| List::from_ints(vec![code])).collect();
        }
        let shared = ASCII.with(|ascii| ascii.get(code as usize).cloned());
        shared.unwrap_or_else(|| List::from_ints(vec![code])).into()
    }

    /// As the rules hold it.
    #[inline]
    pub fn held(&self) -> &Self {
        if let Self::Shown(shown) = self { &shown.held } else { self }
    }

    /// The characters that a list of code points stands for.
    pub fn chars(&self) -> impl Iterator<Item = char> {
        let letter = |code: Self| char::from_u32(code.as_i64()?.try_into().ok()?);
        let codes = self.held().as_list().into_iter().flat_map(List::iter);
        codes.map(move |code| letter(code).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    pub fn letters(&self) -> String {
        self.chars().collect()
    }

    /// The items of a list, as people see them.
    pub fn shown_items(&self) -> Vec<Self> {
        match self {
            Self::Shown(shown) => shown.sort.open(&shown.held),
            _ => self.as_list().into_iter().flat_map(List::iter).collect(),
        }
    }
}
