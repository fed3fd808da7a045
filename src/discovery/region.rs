//! The starts that a guess is about: as a guard, as `check` lines, and grown for testing.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::{Row, Target};
use crate::game::{Budget, Error, ErrorKind, Result};
use crate::lang::{Formula, List, Program, Setting, Sort, Type, Value};
use crate::load::{Origin, Settings};

/// About how many starts a theory's own check, or the test on lists of another length, has.
const STARTS_CHECKED: f64 = 150.;
const STARTS_OF_A_LENGTH: f64 = 3000.;

pub(super) struct Region {
    /// Each comes after any that it reads.
    pub axes: Vec<Axis>,
}

#[derive(Clone)]
pub(super) struct Axis {
    pub name: String,
    pub setting: Setting,
    pub extent: Extent,
    /// The greatest integer that its declared bounds allow.
    ceiling: i64,
}

#[derive(Clone)]
pub(super) enum Extent {
    /// From the first to about the last, in steps.
    Ints { first: i64, last: i64, step: i64 },
    Lists {
        items: RangeInclusive<i64>,
        /// In order.
        lengths: Vec<usize>,
        is_any_length: bool,
    },
    /// Up from the value of a source text, with at most so many values in the sweep.
    From(String, i64),
    /// A sweep that cannot be grown, as source text.
    Among(String),
    /// One value, as source text, and whether it must be given to get it.
    Just(String, bool),
}

impl Axis {
    pub fn value(&self, row: &Row) -> Value {
        match self.setting {
            Setting::Param(index) => row.setup.params[index].clone(),
            Setting::Field(index) => row.position.fields[index].clone(),
            Setting::Player => Value::Int(row.position.player as i64),
        }
    }

    pub fn is_swept(&self) -> bool {
        !matches!(self.extent, Extent::Just(..))
    }

    /// How many integers it holds at most.
    pub fn longest(&self) -> usize {
        let Extent::Lists { lengths, .. } = &self.extent else { return 1 };
        lengths[lengths.len() - 1]
    }

    /// Whether a row is in the lower half of its range, if it has one.
    pub fn is_early(&self, row: &Row) -> bool {
        let Extent::Ints { first, last, .. } = self.extent else { return true };
        self.value(row) <= Value::Int(first.midpoint(last))
    }

    /// Its values as source text, with about `count` integers in each place.
    fn values(&self, count: impl Fn(i64) -> i64) -> String {
        self.values_of_length(None, count)
    }

    /// The same, but a list may be given another length.
    fn values_of_length(&self, len: Option<usize>, count: impl Fn(i64) -> i64) -> String {
        let top = |first: i64, last: i64, step: i64| {
            let steps = count((last - first) / step + 1) - 1;
            first.saturating_add(steps.saturating_mul(step)).min(self.ceiling)
        };
        match &self.extent {
            &Extent::Ints { first, last, step: 1 } => format!("{first}..{}", top(first, last, 1)),
            &Extent::Ints { first, last, step } => {
                format!("range({first}, {} + 1, {step})", top(first, last, step))
            }
            Extent::Lists { items, lengths, .. } => {
                let only = len.or((lengths.len() == 1).then_some(lengths[0]));
                let len = only.map_or_else(|| format!("{lengths:?}"), |len| len.to_string());
                format!("lists({}..{}, {len})", items.start(), top(*items.start(), *items.end(), 1))
            }
            Extent::From(first, span) => format!("{first}..{first} + {}", count(*span) - 1),
            Extent::Among(text) => text.clone(),
            Extent::Just(text, _) => format!("[{text}]"),
        }
    }
}

impl Region {
    pub fn of(
        program: &Program,
        settings: &Settings,
        rows: &[Row],
        budget: &Budget,
    ) -> Result<Self> {
        if settings.sweeps().next().is_none() || rows.is_empty() {
            let error =
                Error::new(ErrorKind::Input, "a guess needs a sweep with some starts in it");
            return Err(
                error.help("give a field many values, as in pile=0..300 or 'piles=lists(0..7, 3)'")
            );
        }
        let given = || settings.list.iter().map(|assignment| assignment.setting);
        let rest = (0..program.params.len())
            .map(Setting::Param)
            .chain((0..program.fields.len()).map(Setting::Field));
        let rest = rest
            .chain(program.has_player.then_some(Setting::Player))
            .filter(|it| given().all(|own| own != *it));
        let axis = |setting| {
            budget.poll()?;
            let bounds = if let Setting::Field(index) = setting {
                rows[0].setup.bounds(index)
            } else {
                None
            };
            let ceiling = if setting == Setting::Player {
                1
            } else {
                bounds.map_or(i64::MAX, |it| it.1.try_into().unwrap_or(i64::MAX))
            };
            let (name, extent) =
                (program.setting_name(setting).into(), Extent::Among(String::new()));
            let axis = Axis { name, setting, extent, ceiling };
            Ok(Axis { extent: extent_of(&axis, program, settings, rows), ..axis })
        };
        Ok(Self { axes: given().chain(rest).map(axis).collect::<Result<_>>()? })
    }

    pub fn without_params(&self) -> Self {
        let axes = self.axes.iter().filter(|axis| !matches!(axis.setting, Setting::Param(_)));
        Self { axes: axes.cloned().collect() }
    }

    /// For claims that hold whoever is to move.
    pub fn drop_player(&mut self) {
        self.axes.retain(|axis| axis.setting != Setting::Player);
    }

    pub fn swept(&self) -> impl Iterator<Item = &Axis> {
        self.axes.iter().filter(|axis| axis.is_swept())
    }

    /// How many integers vary.
    fn dimensions(&self) -> f64 {
        self.swept().map(Axis::longest).sum::<usize>().max(1) as f64
    }

    fn settings(&self, values: impl Fn(&Axis) -> String) -> Vec<String> {
        let setting = |axis: &Axis| match &axis.extent {
            Extent::Just(text, is_given) => is_given.then(|| format!("{}={text}", axis.name)),
            _ => Some(format!("{}={}", axis.name, values(axis))),
        };
        self.axes.iter().filter_map(setting).collect()
    }

    /// Settings for about `2**times` as many starts, or with several sweeps `4**times`. `None` if
    /// nothing can grow.
    pub fn doubled(&self, times: u32) -> Option<Vec<String>> {
        let factor = 2f64.powf(f64::from(times) * self.dimensions().min(2.) / self.dimensions());
        let grown =
            self.settings(|axis| axis.values(|count| (count as f64 * factor).ceil() as i64));
        (grown != self.settings(|axis| axis.values(|count| count))).then_some(grown)
    }

    /// Each other length that a swept list is tried with, and the settings for it.
    pub fn other_lengths(&self) -> Vec<(usize, Vec<String>)> {
        let lists = self.swept().filter_map(|axis| {
            if let Extent::Lists { lengths, .. } = &axis.extent { Some(lengths) } else { None }
        });
        let Some(swept) = lists.max_by_key(|lengths| lengths.last()) else { return Vec::new() };
        let own = swept[swept.len() - 1];
        let with = |len: usize| {
            let side = STARTS_OF_A_LENGTH
                .powf(1. / (self.dimensions() - own as f64 + len as f64).max(2.))
                as i64;
            let len = |axis: &Axis| (axis.longest() == own).then_some(len);
            self.settings(|axis| axis.values_of_length(len(axis), |_| side.max(2)))
        };
        (1..=own + 2).filter(|len| !swept.contains(len)).map(|len| (len, with(len))).collect()
    }

    pub fn free_lengths(&mut self) {
        for axis in &mut self.axes {
            if let Extent::Lists { is_any_length, .. } = &mut axis.extent {
                *is_any_length = true;
            }
        }
    }

    pub fn check_line(&self) -> String {
        let side = STARTS_CHECKED.powf(1. / self.dimensions()).ceil().max(2.) as i64;
        let is_needed = |axis: &&Axis| match axis.extent {
            Extent::Just(_, is_given) => is_given,
            _ => true,
        };
        let each =
            |axis: &Axis| format!("{} in {}", axis.name, axis.values(|count| count.min(side)));
        self.axes.iter().filter(is_needed).map(each).collect::<Vec<_>>().join(", ")
    }

    pub fn guard(&self) -> String {
        let test = |Axis { name, extent, .. }: &Axis| match extent {
            Extent::Ints { first, step: 1, .. } => format!("{name} >= {first}"),
            Extent::Ints { first, step, .. } => {
                format!("{name} >= {first} and {name} % {step} == {}", first.rem_euclid(*step))
            }
            Extent::Lists { items, lengths, is_any_length } => {
                let length = match lengths[..] {
                    _ if *is_any_length => name.clone(),
                    [len] => format!("len({name}) == {len}"),
                    _ => format!("len({name}) in {lengths:?}"),
                };
                format!("{length} and min({name}) >= {}", items.start())
            }
            Extent::From(first, _) => format!("{name} >= {first}"),
            Extent::Among(text) => format!("{name} in {text}"),
            Extent::Just(text, _) => format!("{name} == {text}"),
        };
        let matters = |axis: &&Axis| axis.setting != Setting::Player || !axis.is_swept();
        self.axes.iter().filter(matters).map(test).collect::<Vec<_>>().join(" and ")
    }

    /// For the OEIS.
    pub fn sequence(&self, rows: &[Row], target: Target) -> Option<(&'static str, Vec<i64>)> {
        let [axis] = self.swept().collect::<Vec<_>>()[..] else { return None };
        (target != Target::Value).then_some(())?;
        axis.value(&rows[0]).as_i64()?;
        let losses =
            rows.iter().filter(|row| row.value < 0).filter_map(|row| axis.value(row).as_i64());
        Some(match target {
            Target::Win => ("losses", losses.collect()),
            _ => ("values", rows.iter().map(|row| row.value).collect()),
        })
    }
}

fn extent_of(axis: &Axis, program: &Program, settings: &Settings, rows: &[Row]) -> Extent {
    let assignment = settings.list.iter().find(|assignment| assignment.setting == axis.setting);
    let (first, mut values) = (axis.value(&rows[0]), rows.iter().map(|row| axis.value(row)));
    if values.clone().all(|value| value == first) {
        return Extent::Just(
            first.source(),
            assignment.is_some() || !matches!(axis.setting, Setting::Field(_)),
        );
    }
    // Anything looser than a sum needs brackets beside `==` or `in`.
    let bracketed = |text: &str| match text.contains(['<', '>', '=', ','])
        || text.contains(" if ")
        || text.contains(" or ")
        || text.contains(" and ")
        || text.contains("not ")
    {
        true => format!("({})", text.trim()),
        false => text.trim().to_owned(),
    };
    let assignment = match (assignment, axis.setting) {
        (Some(assignment), _) if assignment.is_sweep => assignment,
        (Some(assignment), _) => return Extent::Just(bracketed(&assignment.text), true),
        (None, Setting::Param(index)) => {
            return Extent::Just(
                bracketed(program.sources.text(program.params[index].value.expr.span)),
                false,
            );
        }
        (None, Setting::Field(index)) => {
            return Extent::Just(
                bracketed(program.sources.text(program.fields[index].start.expr.span)),
                false,
            );
        }
        (None, Setting::Player) => return Extent::Just(first.source(), false),
    };
    let Origin::Fixed(all) = &assignment.value else {
        // Where a param's sweep stops is an accident, unless that is at another setting.
        let is_setting = |text: &str| program.setting(text.trim()).is_ok();
        let is_open = |last: &str| match axis.setting {
            Setting::Param(_) => !is_setting(last),
            _ => !last.contains(char::is_alphabetic),
        };
        let ends = assignment.text.split_once("..").filter(|(first, last)| {
            let names = settings.names(program);
            let is_integer =
                |it| Formula::parse("<guess>", it, &names).is_ok_and(|it| *it.sort() == Sort::Int);
            is_integer(first) && is_integer(last) && is_open(last)
        });
        return match ends {
            Some((first, _)) => {
                Extent::From(bracketed(first), values.collect::<BTreeSet<_>>().len() as i64)
            }
            None => Extent::Among(bracketed(&assignment.text)),
        };
    };
    let ints = |values: &mut dyn Iterator<Item = Value>| {
        let mut ints = values
            .map(|value| value.as_i64().filter(|n| n.unsigned_abs() < 1 << 60))
            .collect::<Option<Vec<_>>>()?;
        ints.sort_unstable();
        ints.dedup();
        let step = ints.get(1)? - ints[0];
        ints.windows(2)
            .all(|pair| pair[1] - pair[0] == step)
            .then(|| (ints[0], ints[ints.len() - 1], step))
    };
    let regular = match first.as_list() {
        None => ints(&mut values).map(|(first, last, step)| Extent::Ints { first, last, step }),
        Some(_) if program.setting_type(axis.setting) == Type::List(Type::Int.into()) => {
            let lists: Vec<_> = values.filter_map(|value| value.as_list().cloned()).collect();
            let items = ints(&mut lists.iter().flat_map(|list| list.iter()));
            let lengths: BTreeSet<_> = lists.iter().map(List::len).collect();
            // No guard could take the least item of an empty list.
            let items = items.filter(|it| it.2 == 1 && !lengths.contains(&0));
            items.map(|(low, high, _)| Extent::Lists {
                items: low..=high,
                lengths: lengths.into_iter().collect(),
                is_any_length: false,
            })
        }
        Some(_) => None,
    };
    let is_file = assignment.text.starts_with('@');
    regular.unwrap_or_else(|| {
        Extent::Among(if is_file { all.source() } else { bracketed(&assignment.text) })
    })
}
