//! Types as users see them, and how each is held as nested lists of integers.
//!
//! Only the checker and what shows or reads values know these. The back ends see the erased form:
//!
//! | Sort | Held as |
//! |---|---|
//! | text | its code points |
//! | set of integers | `[mask]` if all are in 0..62; else its items, sorted, with the last twice |
//! | any other set | its items, sorted |
//! | mixed tuple | its components, each wrapped in lists of one until all are equally deep |
//! | dict | the tuple of its sorted keys and their values |
//! | fraction | its numerator, its denominator, and whether it is only close |
//! | optional | the tuple `(1, value)`, or for `None` 0 and a blank |

use std::fmt;
use std::sync::Arc;

use super::ir::Type;
use super::{List, Value};

/// The greatest integer that a set's mask holds.
pub(crate) const MOST_IN_MASK: i64 = 62;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Int,
    Text,
    /// A graph's node: text that a move never quotes.
    Name,
    Answer,
    Fraction,
    Nothing,
    List(Arc<Sort>),
    Of(Form, Arc<[Sort]>),
}

/// A way to build a sort from others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Set,
    /// From a key and a value.
    Dict,
    Optional,
    /// From components that are not all alike, since those make a list.
    Tuple,
}

impl Sort {
    pub fn list(self) -> Self {
        Self::List(self.into())
    }

    pub fn form(&self) -> Option<Form> {
        if let Self::Of(form, _) = self { Some(*form) } else { None }
    }

    /// What a list or a set holds.
    pub fn item(&self) -> Option<&Self> {
        match self {
            Self::List(item) => Some(item),
            Self::Of(Form::Set, parts) => parts.first(),
            _ => None,
        }
    }

    pub fn is_set_of_integers(&self) -> bool {
        self.form() == Some(Form::Set) && self.item() == Some(&Self::Int)
    }

    /// Whether it is integers in lists, and so is held as it is seen.
    pub fn is_plain(&self) -> bool {
        match self {
            Self::List(item) => item.is_plain(),
            other => *other == Self::Int,
        }
    }

    /// The components of the tuple that holds it, if one does.
    pub fn components(&self) -> Vec<Self> {
        match self {
            Self::Of(Form::Tuple, parts) => parts.to_vec(),
            Self::Of(Form::Dict, parts) => parts.iter().cloned().map(Self::list).collect(),
            Self::Of(Form::Optional, parts) => vec![Self::Int, parts[0].clone()],
            _ => Vec::new(),
        }
    }

    /// How many lists of one wrap each of the [`components`](Self::components).
    pub fn padding(&self) -> Vec<u32> {
        let depths: Vec<_> = self.components().iter().map(Self::depth).collect();
        let deepest = depths.iter().copied().max().unwrap_or(0);
        depths.into_iter().map(|depth| deepest - depth).collect()
    }

    /// How many lists deep it is held.
    pub fn depth(&self) -> u32 {
        match self {
            Self::Int | Self::Answer | Self::Nothing => 0,
            Self::Text | Self::Name | Self::Fraction => 1,
            Self::List(item) => 1 + item.depth(),
            Self::Of(form, parts) => {
                1 + u32::from(*form == Form::Dict)
                    + parts.iter().map(Self::depth).max().unwrap_or(0)
            }
        }
    }

    pub fn erased(&self) -> Type {
        match (self, self.item()) {
            (Self::Answer, _) => Type::Answer,
            (Self::Nothing, _) => Type::Nothing,
            (_, Some(item)) => Type::List(item.erased().into()),
            _ => (0..self.depth()).fold(Type::Int, |item, _| Type::List(item.into())),
        }
    }

    /// A held value as people see it.
    pub fn show(&self, held: &Value) -> Value {
        if self.is_plain() { held.clone() } else { Value::shown(self.clone(), held.clone()) }
    }

    /// The items or the components of a held value, each as people see it.
    pub fn open(&self, held: &Value) -> Vec<Value> {
        let items = held.as_list().into_iter().flat_map(List::iter);
        if let Some(set) = held.as_list().filter(|_| self.is_set_of_integers()) {
            return members(set).collect();
        } else if let Some(item) = self.item() {
            return items.map(|it| item.show(&it)).collect();
        }
        let unwrapped = |value: Value, _| value.as_list()?.iter().next();
        let components = items.zip(self.components()).zip(self.padding());
        components
            .filter_map(|((it, sort), lists)| Some(sort.show(&(0..lists).try_fold(it, unwrapped)?)))
            .collect()
    }

    fn write(&self, f: &mut fmt::Formatter, is_plural: bool) -> fmt::Result {
        let (one, many) = match self {
            Self::Int => ("an integer", "integers"),
            Self::Text | Self::Name => ("text", "texts"),
            Self::Answer => ("an answer", "answers"),
            Self::Fraction => ("a fraction", "fractions"),
            Self::Nothing => ("nothing", "nothing"),
            Self::List(_) => ("a list of ", "lists of "),
            Self::Of(Form::Set, _) => ("a set of ", "sets of "),
            Self::Of(Form::Dict, _) => ("a dict of ", "dicts of "),
            Self::Of(Form::Optional, _) => ("`None` or ", "`None` or "),
            Self::Of(Form::Tuple, _) => ("a tuple of ", "tuples of "),
        };
        f.write_str(if is_plural { many } else { one })?;
        match self {
            Self::List(item) => item.write(f, true),
            Self::Of(form, parts) => parts.iter().enumerate().try_for_each(|(index, part)| {
                let link = if *form == Form::Dict { " to " } else { " and " };
                f.write_str(if index == 0 { "" } else { link })?;
                part.write(f, matches!(form, Form::Set | Form::Dict))
            }),
            _ => Ok(()),
        }
    }
}

/// What a set of integers holds, in order.
pub(super) fn members(set: &List) -> impl Iterator<Item = Value> {
    let mask = set.iter().next().and_then(|it| it.as_i64()).filter(|_| set.len() == 1).unwrap_or(0);
    let rests = std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)));
    let bits =
        rests.take_while(|&rest| rest != 0).map(|rest| Value::Int(rest.trailing_zeros().into()));
    bits.chain(set.iter().take(set.len().saturating_sub(1)))
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.write(f, false)
    }
}
