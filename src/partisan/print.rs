//! Forms as text, in CGSuite's notation.

use std::rc::Rc;

use hashbrown::HashMap;

use super::forms::{NumberUpStar, too_large};
use super::parse::DEEPEST;
use super::{Dyadic, Form, Forms, LEFT, RIGHT};
use crate::game::Result;

const LONGEST: usize = 16 << 20;
/// Longer runs of bars are harder to read than braces.
const MOST_BARS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Notation {
    /// As CGSuite prints, with `2*`, `+-1/8` and `Tiny(2)`.
    Short,
    /// As it reads, with `2+*` and braces.
    Script,
}

#[derive(Clone)]
struct Printed {
    text: Rc<str>,
    /// The longest run of bars directly inside its braces. 0 if it has none around it.
    bars: usize,
    depth: usize,
}

struct Printer {
    notation: Notation,
    printed: HashMap<Form, Printed>,
}

impl Forms {
    pub fn text(&mut self, form: Form, notation: Notation) -> Result<String> {
        Ok(Printer { notation, printed: HashMap::new() }.print(self, form)?.text.to_string())
    }

    /// For a number plus a tiny, which is `{x||x|y}`, that number and the size of the threat. On
    /// the other side, the same for a miny.
    fn as_tiny(&mut self, form: Form, side: usize) -> Result<Option<(Dyadic, Form)>> {
        let (&[number], &[reply]) =
            (&self.options(form, side)?[..], &self.options(form, 1 - side)?[..])
        else {
            return Ok(None);
        };
        if !self.is_number(number)
            || self.up_star(reply).is_some()
            || self.options(reply, side)?[..] != [number]
        {
            return Ok(None);
        }
        let &[threat] = &self.options(reply, 1 - side)?[..] else { return Ok(None) };
        let size = if side == LEFT {
            self.subtract(number, threat)?
        } else {
            self.subtract(threat, number)?
        };
        Ok((self.stops(size)[RIGHT] > Dyadic::ZERO)
            .then(|| (self.stops(number)[LEFT].clone(), size)))
    }
}

fn unless_zero(number: &Dyadic) -> String {
    if *number == Dyadic::ZERO { String::new() } else { number.to_string() }
}

fn number_up_star(NumberUpStar { number, ups, star }: &NumberUpStar, notation: Notation) -> String {
    let arrow = if *ups < 0 { "v" } else { "^" };
    let ups = match ups.unsigned_abs() {
        few @ 0..=2 => arrow.repeat(few as usize),
        // To CGSuite, `v3` is a name.
        many if notation == Notation::Script => format!("{arrow}({many})"),
        many => format!("{arrow}{many}"),
    };
    let star = match star {
        0 | 1 => "*".repeat(*star as usize),
        _ => format!("*{star}"),
    };
    let parts: Vec<_> =
        [unless_zero(number), ups + &star].into_iter().filter(|it| !it.is_empty()).collect();
    if parts.is_empty() {
        "0".into()
    } else {
        parts.join(if notation == Notation::Script { "+" } else { "" })
    }
}

impl Printer {
    fn print(&mut self, forms: &mut Forms, form: Form) -> Result<Printed> {
        if let Some(known) = self.printed.get(&form) {
            return Ok(known.clone());
        }
        let printed = match forms.parts(form) {
            Some(parts) => {
                Printed { text: number_up_star(&parts, self.notation).into(), bars: 0, depth: 1 }
            }
            None => forms.deeper(|forms| self.print_options(forms, form))?,
        };
        if printed.depth > DEEPEST / 4 {
            return Err(too_large("is nested too deeply to write out"));
        }
        self.printed.insert(form, printed.clone());
        Ok(printed)
    }

    fn print_options(&mut self, forms: &mut Forms, form: Form) -> Result<Printed> {
        let sides = [self.list(forms, form, LEFT)?, self.list(forms, form, RIGHT)?];
        let all = || sides.iter().flatten().map(|(_, printed)| printed);
        let depth = 1 + all().map(|it| it.depth).max().unwrap_or(0);
        let len: usize = all().map(|it| it.text.len() + 1).sum();
        if len > LONGEST {
            return Err(too_large("takes over 16 MB to write out"));
        }
        forms.budget.admit(3 * len as u64)?;
        let listed =
            |side: usize| sides[side].iter().map(|it| &*it.1.text).collect::<Vec<_>>().join(",");
        let named = |text: String| Ok(Printed { text: text.into(), bars: 0, depth });
        if self.notation == Notation::Short {
            if forms.negative(form)? == form {
                let is_compound =
                    |it: NumberUpStar| it.number != Dyadic::ZERO && (it.ups, it.star) != (0, 0);
                return named(match &sides[LEFT][..] {
                    [(only, it)] if forms.parts(*only).map_or(it.bars == 0, is_compound) => {
                        format!("+-({})", it.text)
                    }
                    [(_, it)] => format!("+-{}", it.text),
                    _ => format!("+-{{{}}}", listed(LEFT)),
                });
            }
            for (side, name) in [(LEFT, "Tiny"), (RIGHT, "Miny")] {
                if let Some((number, size)) = forms.as_tiny(form, side)? {
                    return named(format!(
                        "{}{name}({})",
                        unless_zero(&number),
                        self.print(forms, size)?.text
                    ));
                }
            }
        }
        // A lone option sheds its braces, and the bar that follows it is longer than its own.
        let [left, right] = [LEFT, RIGHT].map(|side| match &sides[side][..] {
            [(_, Printed { text, bars: bars @ 1..MOST_BARS, .. })] => {
                (text[1..text.len() - 1].to_owned(), *bars)
            }
            _ => (listed(side), 0),
        });
        let bars = 1 + left.1.max(right.1);
        Ok(Printed {
            text: format!("{{{}{}{}}}", left.0, "|".repeat(bars), right.0).into(),
            bars,
            depth,
        })
    }

    /// In an order that does not depend on when each was made.
    fn list(&mut self, forms: &mut Forms, form: Form, side: usize) -> Result<Vec<(Form, Printed)>> {
        let options = forms.options(form, side)?;
        let printed = options.iter().map(|&option| Ok((option, self.print(forms, option)?)));
        let mut printed = printed.collect::<Result<Vec<_>>>()?;
        printed.sort_by_cached_key(|(option, Printed { text, .. })| {
            let parts = forms.parts(*option).map(|it| (it.number, it.ups.abs(), -it.ups, it.star));
            (parts.is_none(), parts, text.len(), text.clone())
        });
        Ok(printed)
    }
}
