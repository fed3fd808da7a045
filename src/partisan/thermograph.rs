//! Thermographs: how a game's stops move together as each move is taxed.

use std::cmp::Ordering;

use super::forms::remember;
use super::{Dyadic, Form, Forms, LEFT, RIGHT};
use crate::game::Result;

/// The start of a straight piece of a wall, which goes on to the next, or for ever.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Corner {
    pub temperature: Dyadic,
    pub value: Dyadic,
    slope: i8,
}

/// From temperature 0 upwards.
type Wall = Vec<Corner>;

#[derive(Clone, Debug)]
pub(crate) struct Thermograph {
    /// Left's and Right's. The last corner of each is the foot of the mast.
    pub walls: [Wall; 2],
    /// A number's is negative.
    pub temperature: Dyadic,
    pub mean: Dyadic,
}

/// The piece of a wall that starts at a temperature.
fn at(wall: &[Corner], temperature: &Dyadic) -> Corner {
    let corner = &wall[wall.partition_point(|it| it.temperature <= *temperature) - 1];
    let rise = temperature - &corner.temperature;
    let value = match corner.slope {
        0 => corner.value.clone(),
        1 => &corner.value + &rise,
        _ => &corner.value - &rise,
    };
    Corner { temperature: temperature.clone(), value, slope: corner.slope }
}

/// The two walls' pieces, at each corner of either and wherever they meet.
fn side_by_side(a: &[Corner], b: &[Corner]) -> Vec<[Corner; 2]> {
    let mut breaks: Vec<_> = a.iter().chain(b).map(|corner| &corner.temperature).collect();
    breaks.sort();
    breaks.dedup();
    let mut pairs = Vec::new();
    for (index, &temperature) in breaks.iter().enumerate() {
        let pair = [at(a, temperature), at(b, temperature)];
        let (gap, closing) = (&pair[0].value - &pair[1].value, pair[1].slope - pair[0].slope);
        let gap = if closing < 0 { -&gap } else { gap };
        let meeting = temperature + &if closing.abs() == 2 { gap.half() } else { gap };
        pairs.push(pair);
        if closing != 0
            && meeting > *temperature
            && breaks.get(index + 1).is_none_or(|&next| meeting < *next)
        {
            pairs.push([at(a, &meeting), at(b, &meeting)]);
        }
    }
    pairs
}

/// At each temperature, the better of two walls for the player on this side.
fn better(side: usize, a: &[Corner], b: &[Corner]) -> Wall {
    let wanted = if side == LEFT { Ordering::Greater } else { Ordering::Less };
    let pick = |[a, b]: [Corner; 2]| {
        if (&a.value, a.slope).cmp(&(&b.value, b.slope)) == wanted { a } else { b }
    };
    let mut wall: Wall = side_by_side(a, b).into_iter().map(pick).collect();
    wall.dedup_by_key(|corner| corner.slope);
    wall
}

impl Forms {
    pub fn thermograph(&mut self, form: Form) -> Result<Thermograph> {
        let stops = self.stops(form).clone();
        if self.up_star(form).is_some() {
            let (mean, is_number) = (stops[LEFT].clone(), self.is_number(form));
            let temperature =
                if is_number { -&Dyadic::unit(mean.exponent()) } else { Dyadic::ZERO };
            let walls =
                stops.map(|value| vec![Corner { temperature: Dyadic::ZERO, value, slope: 0 }]);
            return Ok(Thermograph { walls, temperature, mean });
        } else if let Some(known) = self.thermographs.get(&form) {
            return Ok(known.clone());
        }
        let mut walls =
            self.deeper(|forms| Ok([forms.scaffold(form, LEFT)?, forms.scaffold(form, RIGHT)?]))?;
        let mut pairs = side_by_side(&walls[LEFT], &walls[RIGHT]).into_iter();
        let [foot, _] =
            pairs.find(|[left, right]| left.value <= right.value).expect("the tax closes any gap");
        for wall in &mut walls {
            wall.retain(|corner| corner.temperature < foot.temperature);
            wall.push(Corner { slope: 0, ..foot.clone() });
        }
        let thermograph = Thermograph { walls, temperature: foot.temperature, mean: foot.value };
        remember(&mut self.thermographs, form, thermograph, &self.budget)
    }

    /// Its mean rounded down, if that is small, and what is left.
    pub fn split_whole(&mut self, form: Form) -> Result<Option<(i64, Form)>> {
        let mean = self.thermograph(form)?.mean;
        let whole = self.number(mean.floor(0))?;
        let rest = self.subtract(form, whole)?;
        Ok(self.as_fraction(whole).map(|(whole, _)| (whole, rest)))
    }

    /// What the player on this side gets by moving first, and paying the tax.
    fn scaffold(&mut self, form: Form, side: usize) -> Result<Wall> {
        let mut best = Wall::new();
        for &option in self.options(form, side)?.iter() {
            let wall = std::mem::take(&mut self.thermograph(option)?.walls[1 - side]);
            best = if best.is_empty() { wall } else { better(side, &best, &wall) };
        }
        for Corner { temperature, value, slope } in &mut best {
            (*value, *slope) = if side == LEFT {
                (&*value - temperature, *slope - 1)
            } else {
                (&*value + temperature, *slope + 1)
            };
        }
        Ok(best)
    }
}
