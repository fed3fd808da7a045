//! The theorem about a sum, from those about its components.

use std::sync::Arc;

use super::template::Template;
use crate::game::{GrundyFormula, Theorem};
use crate::lang::{Setup, Type};

const SPRAGUE_GRUNDY: &str = "\
# No move touches two components, so the Grundy value is the XOR of theirs (Sprague-Grundy).
";
const MOST_STATED: usize = 4;

pub(super) fn of_sum(
    whole: &Setup,
    theorems: &[Arc<Theorem>],
    templates: &[Arc<Template>],
) -> Theorem {
    let mut text = String::from(SPRAGUE_GRUNDY);
    if let ([theorem], [template]) = (theorems, templates)
        && let Some(GrundyFormula { helpers, guard, expression }) = &theorem.formula
        && template.selectors.is_some()
        && template.context.is_empty()
        && let [item] = &template.program.fields[..]
        && item.ty == Type::Int
        && let Some(list) = whole.program.fields.iter().find(|field| field.span == item.span)
    {
        let each = format!("for {} in {}", item.name, list.name);
        let term = if expression.contains(" if ") {
            format!("({expression})")
        } else {
            expression.clone()
        };
        text += &format!(
            "{helpers}theory components:\n    if all({guard} {each}):\n        claim grundy = xor({term} {each})\n"
        );
    } else {
        for (theorem, template) in theorems.iter().zip(templates).take(MOST_STATED) {
            let names: Vec<_> = template.program.fields.iter().map(|it| &*it.name).collect();
            text += &format!("# Of the component `{}` alone:\n", names.join(", "));
            text.extend(theorem.text.lines().map(|line| format!("#   {line}\n")));
        }
    }
    Theorem { name: "components".into(), text: text.into(), formula: None }
}
