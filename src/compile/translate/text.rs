//! The operations on text that need no call to the run time: those on single characters.

use super::Translator;
use super::symbol::{MOST_ITEMS, Sym};
use crate::compile::machine::{Flow, Reg};
use crate::compile::shape::Interval;
use crate::lang::ir::{Builtin, Reduce, Span, TextMethod};

const DIGITS: Interval = Interval::new(b'0' as i128, b'9' as i128);
/// Every number below the surrogates is a character.
const PLAIN_CODES: Interval = Interval::new(0, 0xd7ff);

impl Translator<'_, '_> {
    /// `None` leaves it to the run time.
    pub(super) fn text_builtin(
        &mut self,
        builtin: Builtin,
        args: &[Sym],
        span: Span,
    ) -> Flow<Option<Sym>> {
        Ok(Some(match (builtin, args) {
            (Builtin::Chars, [Sym::Items(codes)]) => {
                Sym::list(codes.iter().map(|code| Sym::list(vec![code.clone()])).collect())
            }
            (Builtin::Chars, [text]) => {
                self.reduce_list(Reduce::List, text, None, span, &|_, code| {
                    Ok(Sym::list(vec![code]))
                })?
            }
            (Builtin::Ord, [text]) if let Some(code) = self.code_of(text)? => Sym::Int(code),
            (Builtin::Chr, &[Sym::Int(code)]) => {
                Sym::list(vec![Sym::Int(self.code.confine(code, PLAIN_CODES)?)])
            }
            (Builtin::ParseInt, [text, Sym::Int(radix)])
                if self.code.known(*radix) == Some(10)
                    && let Some(code) = self.code_of(text)? =>
            {
                let code = self.code.confine(code, DIGITS)?;
                Sym::Int(self.code.add_int(code, -DIGITS.low)?)
            }
            (Builtin::Text(method @ (TextMethod::Contains | TextMethod::Count)), [text, part])
                if let Some(code) = self.code_of(part)? =>
            {
                let reduce = if method == TextMethod::Count { Reduce::Sum } else { Reduce::Any };
                let is_it = |t: &mut Self, item| t.equal(&item, &Sym::Int(code)).map(Sym::Int);
                self.reduce_list(reduce, text, None, span, &is_it)?
            }
            (Builtin::Join, [separator, parts]) if self.short_len(separator) == Some(0) => {
                let Some(parts) = self.items(parts)? else { return Ok(None) };
                let mut codes = Vec::new();
                for part in parts.iter() {
                    match self.items(part)? {
                        Some(more) if codes.len() + more.len() <= MOST_ITEMS => {
                            codes.extend_from_slice(&more)
                        }
                        _ => return Ok(None),
                    }
                }
                Sym::list(codes)
            }
            _ => return Ok(None),
        }))
    }

    /// The code of a text that is known to be one character.
    fn code_of(&mut self, text: &Sym) -> Flow<Option<Reg>> {
        let zero = self.code.int(0);
        (self.short_len(text) == Some(1)).then(|| self.item(text, zero)?.int()).transpose()
    }
}
