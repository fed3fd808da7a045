//! The operations on text that need no copy for the interpreter's built-ins.

use super::Translator;
use super::symbol::{HeapList, MOST_ITEMS, Sym};
use crate::compile::machine::{Flow, Reg};
use crate::compile::runtime::Call;
use crate::compile::runtime::text::{SEARCHES, join, replace, search};
use crate::compile::shape::{Interval, Shape};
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
            (Builtin::Text(method), [text, part])
                if let Some(number) = SEARCHES.iter().position(|&it| it == method) =>
            {
                let (text, part) = (self.heap(text)?, self.heap(part)?);
                let call = Call::of3(search, [self.count(number), text.address, part.address]);
                let found = self.helper(call, Interval::new(-1, text.len.high + 1));
                let may_miss = matches!(method, TextMethod::Find | TextMethod::RFind);
                Sym::Int(
                    self.code
                        .confine(found, Interval::new(-i128::from(may_miss), text.len.high + 1))?,
                )
            }
            (Builtin::Text(TextMethod::Replace), [text, old, new, most @ ..]) => {
                let most = match most {
                    [most] => self.word(most)?,
                    _ => self.code.int(-1),
                };
                let [text, old, new] = [self.heap(text)?, self.heap(old)?, self.heap(new)?];
                let call = Call::of4(replace, [text.address, old.address, new.address, most]);
                let keeps_length = old.len.single().is_some() && old.len == new.len;
                let len = if keeps_length { text.len } else { Interval::LENGTH };
                let (address, item) = (self.list_helper(call)?, text.item.hull(&new.item));
                Sym::Heap(HeapList { address, len, item, frozen: false })
            }
            (Builtin::Join, [separator, parts]) => match self.short_join(separator, parts)? {
                Some(text) => text,
                None => {
                    let args = [self.word(separator)?, self.word(parts)?];
                    let text = Shape::list(Interval::LENGTH, Shape::Int(Interval::WORD));
                    Sym::from_word(self.list_helper(Call::of2(join, args))?, &text, false)?
                }
            },
            _ => return Ok(None),
        }))
    }

    /// Texts of known lengths, with nothing between them.
    fn short_join(&mut self, separator: &Sym, parts: &Sym) -> Flow<Option<Sym>> {
        let parts = self.items(parts)?.filter(|_| self.short_len(separator) == Some(0));
        let (Some(parts), mut codes) = (parts, Vec::new()) else { return Ok(None) };
        for part in parts.iter() {
            match self.items(part)? {
                Some(more) if codes.len() + more.len() <= MOST_ITEMS => {
                    codes.extend_from_slice(&more)
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(Sym::list(codes)))
    }

    /// The code of a text that is known to be one character.
    fn code_of(&mut self, text: &Sym) -> Flow<Option<Reg>> {
        let zero = self.code.int(0);
        (self.short_len(text) == Some(1)).then(|| self.item(text, zero)?.int()).transpose()
    }
}
