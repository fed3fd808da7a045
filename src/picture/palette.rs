//! What colour a value has.
//!
//! Blue is good for the player to move and orange is bad, which every common form of colour
//! blindness tells apart. One of the two is also much the darker, so they survive printing in grey.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Serialize, Serializer};

use crate::game::{Outcome, Value};

/// A colour, by its red, green and blue. It displays and serializes as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rgb(pub [u8; 3]);

impl Rgb {
    pub(super) const PAPER: Self = Self::hex(0xffffff);
    pub(super) const INK: Self = Self::hex(0x1b2230);
    pub(super) const FAINT_INK: Self = Self::hex(0x5b6577);
    pub(super) const RULING: Self = Self::hex(0xe3e7ed);

    const fn hex(code: u32) -> Self {
        let [_, red, green, blue] = code.to_be_bytes();
        Self([red, green, blue])
    }

    /// From 0 for black to 1 for white.
    fn luminance(self) -> f64 {
        let [red, green, blue] = self.0.map(|part| (f64::from(part) / 255.0).powf(2.2));
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }

    /// The colour of text on this one.
    pub(crate) fn ink(self) -> Self {
        if self.luminance() > 0.22 { Self::INK } else { Self::PAPER }
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

impl Serialize for Rgb {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

/// Colours at equal steps, from pale to dark.
type Ramp = [u32; 5];

const BLUES: Ramp = [0xe6f1fa, 0xb2d5ef, 0x62a8d9, 0x1669ad, 0x0a2f5e];
const ORANGES: Ramp = [0xfeeedd, 0xfbcd9c, 0xf39442, 0xc84b00, 0x7a2700];
const GREY: Rgb = Rgb::hex(0xa6abb3);

fn along(ramp: Ramp, fraction: f64) -> Rgb {
    let place = fraction.clamp(0.0, 1.0) * 4.0;
    let stop = (place as usize).min(3);
    let [from, to] = [ramp[stop], ramp[stop + 1]].map(|code| Rgb::hex(code).0.map(f64::from));
    Rgb([0, 1, 2].map(|i| (from[i] + (to[i] - from[i]) * (place - stop as f64)).round() as u8))
}

/// Values that share an entry in a legend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Family {
    Win,
    Draw,
    Loss,
    GrundyPositive,
    GrundyZero,
    Ahead,
    Level,
    Behind,
    Cost,
    /// Its amounts are in units of 1 / [`PARTS`].
    Expected,
    Infinite,
}

const PARTS: i128 = 10_000;

impl Family {
    pub fn name(self) -> &'static str {
        match self {
            Self::Win | Self::GrundyPositive => "win",
            Self::Draw => "draw",
            Self::Loss | Self::GrundyZero => "loss",
            Self::Ahead => "ahead",
            Self::Level => "level",
            Self::Behind => "behind",
            Self::Cost => "cost",
            Self::Expected => "expected",
            Self::Infinite => "infinite",
        }
    }

    pub(crate) fn spell(self, amount: i128) -> String {
        if self == Self::Expected {
            (amount as f64 / PARTS as f64).to_string()
        } else {
            amount.to_string()
        }
    }

    /// What its amounts are.
    pub fn measure(self) -> &'static str {
        match self {
            Self::Win | Self::Draw | Self::Loss => "moves to the end",
            Self::GrundyPositive | Self::GrundyZero => "Grundy value",
            Self::Ahead | Self::Level | Self::Behind => "score",
            Self::Cost | Self::Infinite => "cost",
            Self::Expected => "expected",
        }
    }

    /// One colour for all of it, dark enough for a small dot.
    pub fn colour(self) -> Rgb {
        match self {
            Self::Win => along(BLUES, 0.5),
            Self::GrundyPositive | Self::Ahead | Self::Cost | Self::Expected => along(BLUES, 0.75),
            Self::Draw | Self::Level => GREY,
            Self::Loss | Self::GrundyZero | Self::Behind | Self::Infinite => along(ORANGES, 0.72),
        }
    }
}

/// As much of a position's value as one colour shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Reading {
    pub family: Family,
    /// A distance, a Grundy value, a score or a cost.
    pub amount: Option<i128>,
}

impl Reading {
    /// Shows the distance if there is one, and otherwise any Grundy value.
    pub fn new(value: Value, distance: Option<u64>, grundy: Option<i64>) -> Self {
        let by_sign = |sign: i64, families: [Family; 3]| families[(sign.signum() + 1) as usize];
        let (family, amount) = match (value, grundy.filter(|_| distance.is_none())) {
            (Value::Outcome(Outcome::Loss), Some(grundy)) => (Family::GrundyZero, Some(grundy)),
            (Value::Outcome(_), Some(grundy)) => (Family::GrundyPositive, Some(grundy)),
            (Value::Outcome(outcome), None) => {
                let family = by_sign(outcome as i64, [Family::Loss, Family::Draw, Family::Win]);
                return Self { family, amount: distance.map(i128::from) };
            }
            (Value::Score(score), _) => {
                (by_sign(score, [Family::Behind, Family::Level, Family::Ahead]), Some(score))
            }
            (Value::Expected(expected), _) if expected.value().is_finite() => {
                return Self {
                    family: Family::Expected,
                    amount: Some((expected.value() * PARTS as f64).round() as i128),
                };
            }
            (Value::Cost(None) | Value::Expected(_), _) => (Family::Infinite, None),
            (Value::Cost(cost), _) => (Family::Cost, cost),
        };
        Self { family, amount: amount.map(i128::from) }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.family.name();
        match (self.family, self.amount) {
            (Family::Infinite, _) => f.write_str("cost infinite"),
            (_, None) | (Family::Win | Family::Loss, Some(0)) => f.write_str(name),
            (Family::Win | Family::Loss, Some(distance)) => write!(f, "{name} in {distance}"),
            (Family::GrundyPositive | Family::GrundyZero, Some(grundy)) => {
                write!(f, "{name}, Grundy {grundy}")
            }
            (Family::Ahead, Some(score)) => write!(f, "score +{score}"),
            (family, Some(amount)) => write!(f, "{} {}", family.measure(), family.spell(amount)),
        }
    }
}

/// Which outcome gets the dark colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accent {
    /// Among positions, they are the few that matter.
    Losses,
    /// Among moves, they are.
    Wins,
}

/// Colours spread over the values that one picture shows.
pub(crate) struct Palette {
    accent: Accent,
    /// The least and the greatest amount in each family, if it has amounts.
    ranges: BTreeMap<Family, Option<[i128; 2]>>,
}

/// An entry in a legend.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LegendEntry {
    /// What it is for.
    pub label: String,
    /// One colour, or a run of them between two ends.
    pub colours: Vec<Rgb>,
    /// The amounts at those ends.
    pub ends: Option<[String; 2]>,
}

impl Palette {
    pub fn new(readings: impl IntoIterator<Item = Reading>, accent: Accent) -> Self {
        let mut ranges = BTreeMap::<_, Option<[i128; 2]>>::new();
        for Reading { family, amount } in readings {
            let range = ranges.entry(family).or_default();
            if let Some(amount) = amount {
                let [low, high] = range.unwrap_or([amount; 2]);
                *range = Some([low.min(amount), high.max(amount)]);
            }
        }
        Self { accent, ranges }
    }

    fn range(&self, family: Family) -> Option<[i128; 2]> {
        self.ranges.get(&family).copied().flatten()
    }

    pub fn colour(&self, Reading { family, amount }: Reading) -> Rgb {
        let range = self.range(family).filter(|[low, high]| low < high);
        let fraction = range
            .zip(amount)
            .map_or(0.5, |([low, high], amount)| (amount - low) as f64 / (high - low) as f64);
        // The nearer the end, the darker.
        let outcome = |ramp, accent| match self.accent == accent {
            true => along(ramp, 0.9 - 0.34 * fraction),
            false if range.is_none() => along(ramp, 0.12),
            false => along(ramp, 0.47 - 0.44 * fraction),
        };
        let score = |ramp| {
            let ends = [Family::Ahead, Family::Behind].map(|family| self.range(family));
            let largest = ends.into_iter().flatten().flatten().map(i128::abs).max().unwrap_or(1);
            along(ramp, 0.1 + 0.75 * amount.unwrap_or(0).abs() as f64 / largest as f64)
        };
        match family {
            Family::Win => outcome(BLUES, Accent::Wins),
            Family::Loss => outcome(ORANGES, Accent::Losses),
            Family::GrundyPositive | Family::Cost | Family::Expected => along(BLUES, fraction),
            Family::Ahead => score(BLUES),
            Family::Behind => score(ORANGES),
            Family::Draw | Family::Level | Family::GrundyZero | Family::Infinite => family.colour(),
        }
    }

    pub fn legend(&self) -> Vec<LegendEntry> {
        const STEPS: i128 = 24;
        let key = |(&family, &range): (&Family, &Option<[i128; 2]>)| match range {
            Some([low, high]) if low < high => {
                let amounts = (0..STEPS).map(|step| low + (high - low + 1) * step / STEPS);
                let readings = amounts.map(|amount| Reading { family, amount: Some(amount) });
                LegendEntry {
                    label: match family {
                        Family::Win | Family::Loss => format!("{} in", family.name()),
                        Family::GrundyPositive => "win, Grundy".into(),
                        _ => family.measure().into(),
                    },
                    colours: readings.map(|reading| self.colour(reading)).collect(),
                    ends: Some([low, high].map(|end| family.spell(end))),
                }
            }
            _ => {
                let reading = Reading { family, amount: range.map(|[only, _]| only) };
                LegendEntry {
                    label: reading.to_string(),
                    colours: vec![self.colour(reading)],
                    ends: None,
                }
            }
        };
        self.ranges.iter().map(key).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wins_draws_and_losses_differ_in_lightness_too() {
        let readings = [Outcome::Win, Outcome::Draw, Outcome::Loss]
            .map(|outcome| Reading::new(Value::Outcome(outcome), None, None));
        for accent in [Accent::Losses, Accent::Wins] {
            let palette = Palette::new(readings, accent);
            let mut light = readings.map(|reading| palette.colour(reading).luminance() + 0.05);
            light.sort_by(f64::total_cmp);
            assert!(light[1] / light[0] > 1.7 && light[2] / light[1] > 1.7, "{light:?}");
        }
    }
}
