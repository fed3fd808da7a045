//! Comparing and hashing values by content.

use std::cmp::Ordering;
use std::convert::Infallible;
use std::hash::{Hash, Hasher};

use num_traits::Signed;

use super::{Items, List, Value};

impl Value {
    /// Python's order. `charge` hears of the work, since shared rows make a list far larger than
    /// the memory that it takes.
    pub(in crate::lang) fn compare<E>(
        &self,
        other: &Self,
        charge: &mut impl FnMut(usize) -> Result<(), E>,
    ) -> Result<Ordering, E> {
        let sign = |positive| if positive { Ordering::Greater } else { Ordering::Less };
        Ok(match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Big(a), Self::Big(b)) => {
                charge((a.bits().min(b.bits()) / 64) as usize)?;
                a.cmp(b)
            }
            (Self::Big(a), Self::Int(_)) => sign(a.is_positive()),
            (Self::Int(_), Self::Big(b)) => sign(b.is_negative()),
            (Self::List(a), Self::List(b)) => a.compare(b, charge)?,
            // Answers have no content until they are asked; the checker refuses to compare them.
            (Self::Answer(a), Self::Answer(b)) => std::sync::Arc::as_ptr(a).cmp(&(&raw const **b)),
            (Self::Shown(_), _) | (_, Self::Shown(_)) => {
                self.held().compare(other.held(), charge)?
            }
            _ => self.rank().cmp(&other.rank()),
        })
    }

    #[inline]
    pub(in crate::lang) fn equals<E>(
        &self,
        other: &Self,
        charge: &mut impl FnMut(usize) -> Result<(), E>,
    ) -> Result<bool, E> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Ok(a == b),
            (Self::List(a), Self::List(b)) if a.len() != b.len() => Ok(false),
            _ => self.compare(other, charge).map(Ordering::is_eq),
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Self::Nothing => 0,
            Self::Int(_) | Self::Big(_) => 1,
            Self::List(_) => 2,
            Self::Shown(_) => 3,
            Self::Answer(_) => 4,
        }
    }
}

impl List {
    fn compare<E>(
        &self,
        other: &Self,
        charge: &mut impl FnMut(usize) -> Result<(), E>,
    ) -> Result<Ordering, E> {
        if self.is_identical(other) {
            return Ok(Ordering::Equal);
        }
        match (self.items(), other.items()) {
            (Items::Ints(a), Items::Ints(b)) => {
                let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
                charge(same)?;
                return Ok(a.get(same).cmp(&b.get(same)));
            }
            (Items::Range(a), Items::Range(b)) if a.len > 1 && b.len > 1 => {
                return Ok((a.start, a.step, a.len).cmp(&(b.start, b.step, b.len)));
            }
            (Items::Values(a), Items::Values(b)) => {
                for (a, b) in a.iter().zip(b) {
                    charge(1)?;
                    let order = a.compare(b, charge)?;
                    if order.is_ne() {
                        return Ok(order);
                    }
                }
            }
            _ => {
                for (a, b) in self.iter().zip(other.iter()) {
                    charge(1)?;
                    let order = a.compare(&b, charge)?;
                    if order.is_ne() {
                        return Ok(order);
                    }
                }
            }
        }
        Ok(self.len().cmp(&other.len()))
    }
}

fn free(_work: usize) -> Result<(), Infallible> {
    Ok(())
}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let Ok(order) = self.compare(other, &mut free);
        order
    }
}

impl PartialOrd for Value {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let Ok(equal) = self.equals(other, &mut free);
        equal
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        /// A range may be too long to walk, so only this many items of any list count.
        const HASHED: usize = 1 << 20;
        match self {
            Self::Int(n) => state.write_i64(*n),
            Self::Big(n) => n.hash(state),
            Self::List(list) => {
                state.write_usize(list.len());
                match list.items() {
                    Items::Ints(ints) => ints.iter().take(HASHED).for_each(|&n| state.write_i64(n)),
                    Items::Values(values) => values.iter().take(HASHED).for_each(|v| v.hash(state)),
                    Items::Range(_) => list.iter().take(HASHED).for_each(|v| v.hash(state)),
                }
            }
            Self::Shown(shown) => shown.held.hash(state),
            Self::Answer(query) => std::sync::Arc::as_ptr(query).hash(state),
            Self::Nothing => {}
        }
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        Value::List(self.clone()) == Value::List(other.clone())
    }
}

impl Eq for List {}

impl Hash for List {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Value::List(self.clone()).hash(state);
    }
}

/// A key whose hash looks at a few items only. With it a vast value that is passed again costs
/// nothing to look up, since lists that share their memory are equal at a glance.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Sketched(pub Value);

impl Hash for Sketched {
    fn hash<H: Hasher>(&self, state: &mut H) {
        fn sketch<H: Hasher>(value: &Value, most: usize, state: &mut H) {
            let Some(list) = value.as_list() else { return value.hash(state) };
            state.write_usize(list.len());
            for at in (0..list.len()).step_by(list.len() / most + 1) {
                sketch(&list.get(at), most / 4 + 1, state);
            }
        }
        sketch(&self.0, 32, state);
    }
}
