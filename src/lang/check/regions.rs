//! The `regions` declaration.

use super::scope::{Context, Meaning};
use super::types::Ty;
use super::{Checker, Typed};
use crate::lang::Sort;
use crate::lang::ir::{Builtin, Regions};
use crate::lang::syntax::ast::{Decl, Expr, Name};
use crate::text::offer;

impl<'a> Checker<'a> {
    pub(super) fn regions(
        &mut self,
        order: usize,
        name: &Name,
        options: &'a [(Name, Expr)],
        &Decl { span, is_assumed, .. }: &Decl,
    ) {
        let field = match self.globals.get(name.text.as_str()).map(|global| global.meaning) {
            Some(Meaning::Field(field)) if field < self.program.fields.len() => field,
            _ => {
                return self.refuse(
                    name.span,
                    format!("`{}` is not a field that is declared above", name.text),
                );
            }
        };
        let board = &self.program.fields[field];
        let is_row = |sort: &Sort| *sort == Sort::Text || sort.item() == Some(&Sort::Int);
        let row =
            [Some(&board.sort), board.sort.item()].into_iter().flatten().find(|it| is_row(it));
        let Some(is_text) = row.filter(|_| !board.sorted).map(|row| *row == Sort::Text) else {
            let message = "a board is a text or a list of integers, or a list of such rows, and is not `sorted`";
            return self.refuse(name.span, message);
        };
        let (mut wall, mut diagonal) = (None, None);
        for (option, value) in options {
            match option.text.as_str() {
                "wall" if is_text => {
                    let code = |checker: &mut Self, text| -> Typed {
                        let text = checker.typed(text, Ty::TEXT);
                        checker.builtin_node(Builtin::Ord, vec![text], Ty::INT, value.span)
                    };
                    wall = Some(self.alone(Context::Bounds, order, value, code).0);
                }
                "wall" => wall = Some(self.integer_alone(Context::Bounds, order, value)),
                "diagonal" => diagonal = Some(self.integer_alone(Context::Bounds, order, value)),
                other => {
                    let error = self.error(option.span, format!("`regions` has no `{other}`"));
                    return self.report(offer(error, other, "options", &["wall", "diagonal"]));
                }
            }
        }
        let Some(wall) = wall else {
            return self.advise(
                span,
                "`regions` needs a `wall`",
                "give the value of a cell that is out of play",
            );
        };
        if self
            .program
            .regions
            .replace(Regions { field, wall, diagonal, span, is_assumed })
            .is_some()
        {
            self.refuse(span, "`regions` is declared twice");
        }
    }
}
