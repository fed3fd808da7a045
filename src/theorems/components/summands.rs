//! Takes positions apart, and keeps an engine for each game that their components belong to.

use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::template::{Naming, Reason, Source, Template};
use super::{INDIVISIBLE, fields, items};
use crate::compile::Variant;
use crate::engine::{Engine, RuleMoves};
use crate::game::{Budget, Result};
use crate::lang::{List, Machine, Position, Setup, Value};
use crate::partisan::{Form, StoredForm};
use crate::plan::FamilyOptions;
use crate::schedule::Method;

/// Games are forgotten, between two positions, once there are so many.
const MOST_GAMES: usize = 512;

type Split = Result<Arc<[Arc<Template>]>, Reason>;

pub(super) struct Game {
    pub template: Arc<Template>,
    pub generator: RuleMoves,
    pub engine: Engine<Position>,
    /// Its canonical forms on their way to the arena of the sum.
    pub stored: (Vec<StoredForm>, HashMap<Form, u32>),
    pub restored: HashMap<u32, Form>,
}

pub(super) struct Component {
    /// The number of its template, and its context.
    pub kind: usize,
    /// Its place in its list.
    pub place: usize,
    pub position: Position,
}

pub(super) struct Summands {
    pub variant: Variant,
    pub budget: Budget,
    pub machine: Machine,
    options: FamilyOptions,
    by_items: Option<Option<Split>>,
    /// For each choice of the lengths of the lists.
    by_fields: HashMap<SmallVec<[usize; 4]>, Split>,
    kinds: Vec<Kind>,
    /// By the address of the template, and the context.
    places: HashMap<(usize, Vec<Value>), usize>,
    open_games: usize,
}

struct Kind {
    template: Arc<Template>,
    context: Vec<Value>,
    game: Option<Box<Game>>,
}

fn shared(templates: Result<Vec<Template>, Reason>) -> Split {
    Ok(templates?.into_iter().map(Arc::new).collect())
}

impl Summands {
    pub fn new(variant: &Variant, options: &FamilyOptions, budget: &Budget) -> Self {
        Self {
            variant: variant.clone(),
            budget: budget.clone(),
            machine: Machine::new(variant.setup.clone(), budget.clone()),
            options: FamilyOptions { method: Method::Auto, ..options.clone() },
            by_items: None,
            by_fields: HashMap::new(),
            kinds: Vec::new(),
            places: HashMap::new(),
            open_games: 0,
        }
    }

    /// Why no position of this game is a sum in normal play, if that is plain.
    pub fn obstacle(&self) -> Option<&'static str> {
        let program = self.variant.program();
        let is_one_integer = matches!(&program.fields[..], [it] if it.ty == crate::lang::Type::Int);
        let is_whole = is_one_integer || program.part.is_some() || program.names.is_some();
        is_whole.then_some(INDIVISIBLE).or(program.why_not_normal_play())
    }

    pub fn components(&mut self, position: &Position) -> Result<Result<Vec<Component>, Reason>> {
        if self.kinds.len() > MOST_GAMES {
            (self.kinds, self.places, self.open_games) = Default::default();
        }
        let program = self.variant.program();
        let by_items = (self.by_items)
            .get_or_insert_with(|| items::split(program).map(|it| shared(it.map(|it| vec![it]))))
            .clone();
        let of_items = match by_items {
            Some(Ok(templates)) => match self.fill(&templates, position)? {
                Some(components) => return Ok(Ok(components)),
                None => Some("some item is not picked as the others are".into()),
            },
            other => other.and_then(Split::err),
        };
        let lengths = position.fields.iter().filter_map(Value::as_list).map(List::len).collect();
        let by_fields = match self.by_fields.get(&lengths) {
            Some(known) => known.clone(),
            None => {
                let found = shared(fields::split(&mut self.machine, position));
                // What a cap cut short must not be remembered.
                self.budget.poll()?;
                self.by_fields.entry(lengths).or_insert(found).clone()
            }
        };
        Ok(match by_fields {
            Ok(templates) => self.fill(&templates, position)?.ok_or_else(|| INDIVISIBLE.into()),
            Err(reason) => Err(of_items.unwrap_or(reason)),
        })
    }

    /// `None` if the lists differ in length, or a move's range misses an item.
    fn fill(
        &mut self,
        templates: &[Arc<Template>],
        position: &Position,
    ) -> Result<Option<Vec<Component>>> {
        let mut components = Vec::new();
        for template in templates {
            let mut values = |sources: &[Source]| -> Result<Vec<_>> {
                let value =
                    |it: &Source| Ok((self.machine.evaluate(&it.thunk, position)?, it.is_per_item));
                sources.iter().map(value).collect()
            };
            let (fields, context) = (values(&template.fields)?, values(&template.context)?);
            let len = |(value, is_per_item): &(Value, bool)| {
                value.as_list().filter(|_| *is_per_item).map(List::len)
            };
            let count = len(&fields[0]).unwrap_or(1);
            if fields.iter().filter_map(len).any(|len| len != count)
                || context.iter().filter_map(len).any(|len| len < count)
                || !self.picks_every_item(template, position, count)
            {
                return Ok(None);
            }
            let at = |values: &[(Value, bool)], place| -> Vec<_> {
                let one = |(value, is_per_item): &(Value, bool)| match value.as_list() {
                    Some(list) if *is_per_item => list.get(place),
                    _ => value.clone(),
                };
                values.iter().map(one).collect()
            };
            let (varies, mut kind) = (context.iter().any(|it| it.1), 0);
            for place in 0..count {
                if place == 0 || varies {
                    kind = self.kind(template, at(&context, place));
                }
                let position = Position::new(at(&fields, place), position.player);
                components.push(Component { kind, place, position });
            }
        }
        self.budget.charge(components.len() as u64)?;
        Ok(Some(components))
    }

    fn picks_every_item(&mut self, template: &Template, position: &Position, count: usize) -> bool {
        template.selectors.iter().flatten().all(|selector| {
            let (Some(range), Naming::Index(first)) = (&selector.doubtful_range, selector.naming)
            else {
                return true;
            };
            let Ok(Value::List(picks)) = self.machine.evaluate(range, position) else {
                return false;
            };
            let mut picks: Vec<_> = picks.iter().take(count + 1).collect();
            picks.sort_unstable();
            picks.into_iter().eq((first..).take(count).map(Value::Int))
        })
    }

    fn kind(&mut self, template: &Arc<Template>, context: Vec<Value>) -> usize {
        let key = (Arc::as_ptr(template).addr(), context);
        *self.places.entry(key).or_insert_with_key(|(_, context)| {
            self.kinds.push(Kind {
                template: template.clone(),
                context: context.clone(),
                game: None,
            });
            self.kinds.len() - 1
        })
    }

    pub fn game(&mut self, kind: usize) -> Result<&mut Game> {
        if self.kinds[kind].game.is_none() {
            // Each of 10^5 items may have rules of its own.
            if self.open_games == MOST_GAMES {
                self.kinds.iter_mut().for_each(|kind| kind.game = None);
                self.open_games = 0;
            }
            let Kind { template, context, game } = &mut self.kinds[kind];
            let params = self.variant.setup.params.iter().chain(&*context).cloned();
            let params: Vec<_> = params.enumerate().collect();
            let setup = Setup::new(template.program.clone(), &params, &self.budget)?;
            let generator = RuleMoves::new(Variant::new(setup, false, false)?, self.budget.clone());
            let engine = crate::theorems::new_engine(&generator, &self.options);
            let (template, stored, restored) =
                (template.clone(), Default::default(), HashMap::new());
            *game = Some(Box::new(Game { template, generator, engine, stored, restored }));
            self.open_games += 1;
        }
        Ok(self.kinds[kind].game.as_mut().expect("it has been opened"))
    }

    pub fn games(&self) -> impl Iterator<Item = &Game> {
        self.kinds.iter().filter_map(|kind| kind.game.as_deref())
    }

    pub fn games_mut(&mut self) -> impl Iterator<Item = &mut Game> {
        self.kinds.iter_mut().filter_map(|kind| kind.game.as_deref_mut())
    }
}
