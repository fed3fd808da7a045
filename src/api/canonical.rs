//! Canonical forms, as results give them.

use serde::Serialize;

use super::Options;
use crate::game::{Player, Result};
use crate::partisan::{self, Forms, HeldForm, Notation};

/// The value of a game in the theory of partisan games, where the first player is Left.
///
/// Values and numbers are exact, in CGSuite's notation: `77/128`, `*7`, `^^*`, `+-1`, `{2|-1/2}`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Canonical {
    /// The canonical form.
    pub value: String,
    /// The same as CGSuite's own language spells it, if that differs: `2+*` for `2*`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cgscript: Option<String>,
    /// Who wins: `L` for Left, `R` for Right, `N` for the next player, or `P` for the previous one.
    pub class: char,
    /// How urgent it is to move. An integer's is -1, and that of an odd multiple of 2^-k is -2^-k.
    pub temperature: String,
    /// What each of many copies is worth.
    pub mean: String,
    /// The number at which play stops if Left moves first.
    pub left_stop: String,
    /// The same if Right does.
    pub right_stop: String,
    /// An all-small game has one, and so do some other infinitesimals.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub atomic_weight: Option<String>,
    /// For drawing: the corners of Left's wall and of Right's, as a value and a temperature. Each
    /// goes from temperature 0 to the foot of the mast.
    #[serde(skip)]
    pub thermograph: [Vec<[f64; 2]>; 2],
}

/// What an expression comes to.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluated {
    /// Its value. That of a comparison is the difference of its two sides.
    #[serde(flatten)]
    pub canonical: Canonical,
    /// Whether a comparison is true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holds: Option<bool>,
    /// How its sides stand: `<`, `>`, `==`, or `<>` if they are confused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relation: Option<&'static str>,
}

/// Works out an expression in values, with sums, differences and perhaps one comparison.
///
/// ```
/// let sum = mexer::questions::evaluate("{3|1} + ^ - 2", &mexer::Options::default())?;
/// assert_eq!((&*sum.canonical.value, &*sum.canonical.temperature), ("{1^|-1^}", "1"));
/// # Ok::<(), mexer::Error>(())
/// ```
///
/// # Errors
/// If it cannot be read, or a cap is reached.
pub fn evaluate(expression: &str, options: &Options) -> Result<Evaluated> {
    evaluate_changed(expression, None, None, options)
}

/// The same, with the value cooled by a number and then heated by any value, where those are given.
///
/// # Errors
/// As for [`evaluate`], and if a comparison is to be changed.
pub fn evaluate_changed(
    expression: &str,
    cool: Option<&str>,
    heat: Option<&str>,
    options: &Options,
) -> Result<Evaluated> {
    let budget = options.budget();
    budget.call(|| {
        let mut forms = Forms::new(budget.clone());
        let (mut form, comparison) = match cool.or(heat) {
            None => partisan::parse(&mut forms, expression)?,
            Some(_) => (partisan::parse_value(&mut forms, expression)?, None),
        };
        if let Some(tax) = cool {
            form =
                partisan::parse_value(&mut forms, tax).and_then(|tax| forms.cooled(form, tax))?;
        }
        if let Some(bounty) = heat {
            form =
                partisan::parse_value(&mut forms, bounty).and_then(|it| forms.heated(form, it))?;
        }
        let (holds, relation) = comparison.map(|it| (it.holds, it.relation)).unzip();
        Ok(Evaluated {
            canonical: Canonical::of(HeldForm::new(&mut forms, |_| Ok(form))?)?,
            holds,
            relation,
        })
    })
}

impl Canonical {
    pub(super) fn of(mut form: HeldForm) -> Result<Self> {
        let (value, thermograph) = (form.text(Notation::Short)?, form.thermograph()?);
        let wins = [form.is_won_by(Player::First)?, form.is_won_by(Player::Second)?];
        let [left_stop, right_stop] = form.stops();
        let weight = form.atomic_weight()?.map(|mut weight| weight.text(Notation::Short));
        Ok(Self {
            cgscript: Some(form.text(Notation::Script)?).filter(|script| *script != value),
            value,
            class: partisan::class_of(wins.map(|wins| if wins { 1 } else { -1 })),
            temperature: thermograph.temperature.to_string(),
            mean: thermograph.mean.to_string(),
            left_stop,
            right_stop,
            atomic_weight: weight.transpose()?,
            thermograph: thermograph.walls.map(|wall| {
                wall.iter().map(|it| [it.value.to_f64(), it.temperature.to_f64()]).collect()
            }),
        })
    }
}
