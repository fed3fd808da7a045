//! Constant lists, in the form that native code reads.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use crate::compile::machine::WIDEST;
use crate::compile::runtime::Arena;
use crate::compile::shape::Shape;
use crate::game::Budget;
use crate::lang::{List, Value};

/// A shorter list is sooner copied than looked for.
const LONG: usize = 64;

/// The long ones that some code still uses. Games that differ in a small param share their graph.
static IN_USE: Mutex<Vec<Weak<Constant>>> = Mutex::new(Vec::new());

pub(super) struct Constant {
    list: List,
    _memory: Arena,
    /// `None` if its integers are too wide for a word. It can still be taken apart.
    pub address: Option<i64>,
    pub shape: Option<Shape>,
}

impl Constant {
    pub fn of(list: &List, budget: &Budget) -> Arc<Self> {
        if list.len() < LONG {
            return Self::new(list, budget);
        }
        let in_use = || IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        let known = in_use().iter().filter_map(Weak::upgrade).find(|it| it.list.is_identical(list));
        known.unwrap_or_else(|| {
            let (new, mut in_use) = (Self::new(list, budget), in_use());
            in_use.retain(|it| it.strong_count() > 0);
            in_use.extend(new.address.map(|_| Arc::downgrade(&new)));
            new
        })
    }

    fn new(list: &List, budget: &Budget) -> Arc<Self> {
        let (value, mut memory) = (Value::List(list.clone()), Arena::default());
        let address = memory.import(&value, true, budget);
        let shape = (address.is_some() || list.len() <= super::symbol::MOST_ITEMS)
            .then(|| Shape::of(&value).filter(|it| it.ints().is_none_or(|n| n.within(WIDEST))));
        Arc::new(Self { list: list.clone(), _memory: memory, address, shape: shape.flatten() })
    }
}
