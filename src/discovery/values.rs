//! Canonical forms as integers to fit: a whole part, the place of the rest in a list, or the two
//! parts of a fraction.

use super::forms::Fit;
use super::region::Region;
use super::{Row, Target, families};
use crate::game::Result;
use crate::partisan::{Form, Forms, Notation, parse_value};
use crate::plan::Family;

const MOST_LISTED: usize = 32;

pub(super) fn fits(family: &mut Family, region: &Region, rows: &[Row]) -> Result<Vec<Fit>> {
    let mut forms = Forms::new(family.budget.clone());
    let all = rows.iter().map(|row| parse_value(&mut forms, row.form.as_deref().unwrap_or("0")));
    let all = all.collect::<Result<Vec<_>>>()?;
    let mut fit = |values: Vec<i64>| {
        let rows: Vec<_> =
            rows.iter().zip(values).map(|(row, value)| Row { value, ..row.clone() }).collect();
        let mut fits = families::fits(family, region, &rows, Target::Score)?;
        fits.sort_by_key(Fit::size);
        Ok::<_, crate::Error>(fits)
    };
    let fractions: Option<Vec<_>> = all.iter().map(|&form| forms.as_fraction(form)).collect();
    let (tops, exponents): (Vec<_>, Vec<_>) = fractions.iter().flatten().copied().unzip();
    if fractions.is_some() && exponents.iter().all(|&it| it == 0) {
        return fit(tops);
    }
    let mut fits = Vec::new();
    if let Some((places, list)) = listed(&mut forms, &all)? {
        fits.extend(fit(places)?.into_iter().map(|it| looked_up(it, &list)));
    }
    let parts =
        all.iter().map(|&form| forms.split_whole(form)).collect::<Result<Option<Vec<_>>>>()?;
    if let Some((wholes, rests)) = parts.map(|it| it.into_iter().unzip::<_, _, Vec<_>, Vec<_>>())
        && fits.is_empty()
        && let Some((places, list)) = listed(&mut forms, &rests)?
        && let Some(rest) = fit(places)?.into_iter().next().map(|it| looked_up(it, &list))
    {
        fits.extend(joined(fit(wholes)?, rest, |whole, rest| {
            format!("str({whole}) + \" + \" + {rest}")
        }));
    }
    if fractions.is_some()
        && fits.is_empty()
        && let Some(exponent) = fit(exponents)?.into_iter().next()
    {
        fits.extend(joined(fit(tops)?, exponent, |top, it| match top.parse::<i64>() {
            Ok(top) => format!("\"{top}/\" + str(2**({it}))"),
            Err(_) => format!("str({top}) + \"/\" + str(2**({it}))"),
        }));
    }
    Ok(fits)
}

/// The place of each form in a list of those that there are, and that list; unless they are many.
fn listed(forms: &mut Forms, all: &[Form]) -> Result<Option<(Vec<i64>, Vec<String>)>> {
    let (mut places, mut distinct) = (Vec::new(), Vec::new());
    for form in all {
        let place = distinct.iter().position(|known| known == form).unwrap_or(distinct.len());
        if place == MOST_LISTED.min(all.len() / 3) {
            return Ok(None);
        } else if place == distinct.len() {
            distinct.push(*form);
        }
        places.push(place as i64);
    }
    let texts = distinct.into_iter().map(|form| forms.text(form, Notation::Short));
    Ok(Some((places, texts.collect::<Result<_>>()?)))
}

fn looked_up(place: Fit, list: &[String]) -> Fit {
    let summary = place.summary.filter(|_| place.kind == "period");
    Fit { expression: format!("{list:?}[{}]", place.expression), summary, ..place }
}

/// The plainest of the first fits, with the second. Two sets of helpers might share a name.
fn joined(firsts: Vec<Fit>, second: Fit, join: fn(&str, &str) -> String) -> Option<Fit> {
    let first = firsts.into_iter().find(|it| it.helpers.is_empty() || second.helpers.is_empty())?;
    let expression = join(&first.expression, &second.expression);
    Some(Fit { helpers: first.helpers + &second.helpers, ..Fit::new("formula", expression) })
}
