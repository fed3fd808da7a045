//! Values as the translator sees them, and the changes between their forms.

use std::mem::offset_of;
use std::rc::Rc;

use super::Translator;
use super::constants::Constant;
use crate::compile::machine::{Arith, Cell, Flow, Reg, Stop, WIDEST};
use crate::compile::runtime::Call;
use crate::compile::runtime::{Header, helpers};
use crate::compile::shape::{Interval, Shape, bit_length};
use crate::lang::{List, Sketched, Value};

/// Longer lists are never taken apart into their items.
pub(super) const MOST_ITEMS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Sym {
    /// A variable without a value yet, or what a function without a result gives.
    Unset,
    Int(Reg),
    /// A list of known length. It exists only at compile time.
    Items(Rc<Vec<Sym>>),
    Const(List),
    /// `start`, `start + step` and so on, all within `items`.
    Range {
        start: Reg,
        step: i64,
        len: Reg,
        items: Interval,
    },
    Heap(HeapList),
}

/// A list in the arena at run time.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct HeapList {
    pub address: Reg,
    pub len: Interval,
    pub item: Shape,
    /// A constant: marked shared throughout, with its items right after its header.
    pub frozen: bool,
}

impl HeapList {
    pub fn depth(&self) -> usize {
        1 + self.item.depth()
    }
}

impl Sym {
    pub fn list(items: Vec<Sym>) -> Self {
        Self::Items(Rc::new(items))
    }

    pub fn int(&self) -> Flow<Reg> {
        match self {
            Self::Int(reg) => Ok(*reg),
            _ => Err(Stop::Dead),
        }
    }

    /// The value that a word of this shape stands for.
    pub fn from_word(word: Reg, shape: &Shape, frozen: bool) -> Flow<Self> {
        match shape {
            Shape::Never => Err(Stop::Dead),
            Shape::Int(_) => Ok(Self::Int(word)),
            Shape::List(len, item) => Ok(Self::Heap(HeapList {
                address: word,
                len: *len,
                item: (**item).clone(),
                frozen,
            })),
        }
    }
}

/// The interval of a word of this shape.
pub(super) fn word_range(shape: &Shape) -> Interval {
    match shape {
        Shape::Int(range) => range.meet(Interval::WORD).unwrap_or(Interval::WORD),
        _ => Interval::WORD,
    }
}

/// A list of small non-negative integers, or of such lists, that fits one word.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Packing {
    pub shape: Shape,
    pub width: u32,
}

impl Packing {
    pub fn of(shape: &Shape) -> Option<Self> {
        let (cells, range) = (shape.fixed_cells()?, shape.ints()?);
        let width = bit_length(range.high).max(1);
        let fits = range.low >= 0 && width < 64 && (1..=64 / width as usize).contains(&cells);
        fits.then(|| Self { shape: shape.with_ints(Interval::new(0, range.high)), width })
    }

    /// The same cells, for one item of the list.
    pub fn item(&self) -> Self {
        match &self.shape {
            Shape::List(_, item) => Self { shape: (**item).clone(), width: self.width },
            _ => self.clone(),
        }
    }

    pub fn bits(&self) -> u32 {
        self.shape.fixed_cells().unwrap_or(0) as u32 * self.width
    }
}

impl Translator<'_, '_> {
    pub(super) fn known(&mut self, value: &Value) -> Flow<Sym> {
        let Some(list) = value.as_list() else {
            let n = value.as_i128().filter(|&n| WIDEST.contains(n)).ok_or(Stop::Dead)?;
            self.code.prefers_wide |= !Interval::WORD.contains(n);
            return Ok(Sym::Int(self.code.int(n)));
        };
        let Some((start, step, len)) = list.as_range() else { return Ok(Sym::Const(list.clone())) };
        let len = i64::try_from(len).map_err(|_| Stop::Dead)?;
        let last = i128::from(start) + i128::from(step) * i128::from((len - 1).max(0));
        let items = Interval::exactly(start.into()).hull(Interval::exactly(last));
        Ok(Sym::Range { start: self.code.int(start), step, len: self.code.int(len), items })
    }

    /// The value, if it is known at compile time and not a long range.
    pub(super) fn constant(&mut self, sym: &Sym) -> Option<Value> {
        match sym {
            Sym::Int(reg) => self.code.known(*reg).map(Value::from),
            Sym::Const(list) => Some(Value::List(list.clone())),
            Sym::Items(_) | Sym::Range { .. } => {
                let items = self.items(sym).ok()??;
                let values = items.iter().map(|item| self.constant(item)).collect::<Option<_>>()?;
                Some(Value::List(List::from_values(values)))
            }
            Sym::Unset | Sym::Heap(_) => None,
        }
    }

    pub(super) fn shape(&mut self, sym: &Sym) -> Flow<Shape> {
        Ok(match sym {
            Sym::Unset => Shape::Never,
            Sym::Int(reg) => Shape::Int(self.code.range(*reg)),
            Sym::Items(items) => {
                self.effort += items.len();
                let item =
                    items.iter().try_fold(Shape::Never, |all, x| Ok(all.hull(&self.shape(x)?)))?;
                Shape::list(Interval::exactly(items.len() as i128), item)
            }
            Sym::Const(list) => {
                self.effort += list.len().min(MOST_ITEMS);
                self.pool(list)?.1
            }
            Sym::Range { len, items, .. } => Shape::list(self.code.range(*len), Shape::Int(*items)),
            Sym::Heap(list) => Shape::list(list.len, list.item.clone()),
        })
    }

    fn pool(&mut self, list: &List) -> Flow<(i64, Shape)> {
        let entry = self.unit.pool.lists.entry(Sketched(list.clone().into()));
        let constant = entry.or_insert_with(|| Constant::of(list, &self.unit.budget));
        Ok((constant.address.unwrap_or(0), constant.shape.clone().ok_or(Stop::Dead)?))
    }

    pub(super) fn len(&mut self, list: &Sym) -> Flow<Reg> {
        Ok(match list {
            Sym::Items(items) => self.count(items.len()),
            Sym::Const(list) => self.count(list.len()),
            Sym::Range { len, .. } => *len,
            Sym::Heap(list) => self.code.load(list.address, offset_of!(Header, len), list.len),
            Sym::Unset | Sym::Int(_) => return Err(Stop::Dead),
        })
    }

    /// The length, if it is known and small enough to take the list apart.
    pub(super) fn short_len(&self, list: &Sym) -> Option<usize> {
        let len = match list {
            Sym::Items(items) => return Some(items.len()),
            Sym::Const(list) => list.len(),
            Sym::Range { len, .. } => self.code.known(*len)? as usize,
            Sym::Heap(list) => list.len.single()? as usize,
            Sym::Unset | Sym::Int(_) => return None,
        };
        (len <= MOST_ITEMS).then_some(len)
    }

    /// The items of a short list, still owned by it.
    pub(super) fn items(&mut self, list: &Sym) -> Flow<Option<Rc<Vec<Sym>>>> {
        if let Sym::Items(items) = list {
            return Ok(Some(items.clone()));
        }
        let Some(len) = self.short_len(list) else { return Ok(None) };
        self.effort += len;
        let items = (0..len).map(|index| {
            let index = self.count(index);
            self.item(list, index)
        });
        Ok(Some(Rc::new(items.collect::<Flow<_>>()?)))
    }

    /// The list in the arena. Lists inside it are moved there, not copied.
    pub(super) fn heap(&mut self, list: &Sym) -> Flow<HeapList> {
        let Shape::List(len, item) = self.shape(list)? else { return Err(Stop::Dead) };
        let address = match list {
            Sym::Heap(list) => return Ok(list.clone()),
            Sym::Const(list) => match self.pool(list)?.0 {
                0 => return Err(Stop::Dead),
                address => self.code.int(address),
            },
            Sym::Range { start, step, len, items } if items.within(Interval::WORD) => {
                let args = [self.code.narrow(*start)?, self.code.int(*step), *len];
                self.list_helper(Call::of3(helpers::progression, args))?
            }
            Sym::Items(items) => {
                let words = items.iter().map(|item| self.word(item)).collect::<Flow<Vec<_>>>()?;
                self.word_list(&words)?
            }
            _ => return Err(Stop::Dead),
        };
        let len = len.meet(Interval::LENGTH).ok_or(Stop::Dead)?;
        Ok(HeapList { address, len, item: (*item).clone(), frozen: matches!(list, Sym::Const(_)) })
    }

    /// A new list of these words.
    pub(super) fn word_list(&mut self, words: &[Reg]) -> Flow<Reg> {
        let len = self.count(words.len());
        let list = self.list_helper(Call::of1(helpers::new_list, [len]))?;
        for (index, &word) in words.iter().enumerate() {
            self.code.store(list, size_of::<Header>() + 8 * index, word);
        }
        Ok(list)
    }

    /// The value as one word: an integer, or a list's address.
    pub(super) fn word(&mut self, sym: &Sym) -> Flow<Reg> {
        match sym {
            Sym::Unset => Ok(self.code.int(0)),
            Sym::Int(reg) => self.code.narrow(*reg),
            list => Ok(self.heap(list)?.address),
        }
    }

    /// Notes that the value is getting another owner.
    pub(super) fn share(&mut self, sym: &Sym) {
        match sym {
            Sym::Heap(list) if !list.frozen => {
                let one = self.code.int(1);
                self.code.store(list.address, offset_of!(Header, shared), one);
            }
            Sym::Items(items) => items.iter().for_each(|item| self.share(item)),
            _ => {}
        }
    }

    /// The integers of a value of fixed shape, in reading order.
    pub(super) fn cells(&mut self, sym: &Sym, cells: &mut Vec<Reg>) -> Flow {
        match sym {
            Sym::Int(reg) => cells.push(*reg),
            list => {
                let items = self.items(list)?.ok_or(Stop::Dead)?;
                items.iter().try_for_each(|item| self.cells(item, cells))?;
            }
        }
        Ok(())
    }

    pub(super) fn pack(&mut self, sym: &Sym, packing: &Packing) -> Flow<Reg> {
        let mut values = Vec::new();
        self.cells(sym, &mut values)?;
        let cell = |(index, value)| Cell { value, bias: 0, shift: index as u32 * packing.width };
        Ok(self.code.pack(&values.into_iter().enumerate().map(cell).collect::<Vec<_>>()))
    }

    /// The value whose cells start at `shift` in `word`.
    pub(super) fn unpack(&mut self, word: Reg, shift: u32, packing: &Packing) -> Sym {
        match &packing.shape {
            Shape::Never => Sym::Unset,
            Shape::Int(range) => Sym::Int(self.code.bits(word, shift, packing.width, range.high)),
            Shape::List(len, _) => {
                let item = packing.item();
                let items =
                    (0..len.high as u32).map(|i| self.unpack(word, shift + i * item.bits(), &item));
                Sym::list(items.collect())
            }
        }
    }

    /// The address of an item of a list in the arena, as a base and an offset.
    pub(super) fn item_address(&mut self, list: &HeapList, index: Reg) -> (Reg, usize) {
        let (base, offset) = match list.frozen {
            true => (list.address, size_of::<Header>()),
            false => (self.code.load(list.address, offset_of!(Header, items), Interval::WORD), 0),
        };
        let bytes = self.code.wrapping_int(Arith::Shl, index, 3);
        (self.code.wrapping(Arith::Add, base, bytes), offset)
    }
}
