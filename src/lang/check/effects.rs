//! What each piece of the rules touches, directly or through calls, and whether it may.

use petgraph::graph::{DiGraph, NodeIndex};

use super::Checker;
use super::scope::Context;
use crate::lang::ir::Span;

/// A declaration's body or expression, or one instance of a function.
pub struct Unit {
    pub context: Context,
    span: Span,
    pub is_cached: bool,
    /// In a `check` line, the fields that it has set so far.
    pub swept_fields: FieldSet,
    own: Effects,
    /// The functions and constants that it uses.
    uses: Vec<usize>,
}

/// Each span is one place where the thing is done.
#[derive(Clone, Copy, Default)]
pub struct Effects {
    pub field: Option<Span>,
    pub player: Option<Span>,
    print: Option<Span>,
    pub draw: Option<Span>,
    /// Reading input, or `solve`.
    judging: Option<Span>,
    /// How many of the leading params and fields are needed.
    params: usize,
    fields: usize,
    field_set: FieldSet,
    pub is_recursive: bool,
}

/// A bit for each field. Those past the last bit share it.
pub type FieldSet = u128;

pub fn field_bit(index: usize) -> FieldSet {
    1 << index.min(127)
}

impl Unit {
    pub fn new(context: Context, span: Span) -> Self {
        Self {
            context,
            span,
            is_cached: false,
            swept_fields: 0,
            own: Effects::default(),
            uses: Vec::new(),
        }
    }

    pub fn prints(&self) -> bool {
        self.own.print.is_some()
    }
}

impl Effects {
    fn absorb(&mut self, other: &Self) {
        self.field = self.field.or(other.field);
        self.player = self.player.or(other.player);
        self.print = self.print.or(other.print);
        self.draw = self.draw.or(other.draw);
        self.judging = self.judging.or(other.judging);
        self.params = self.params.max(other.params);
        self.fields = self.fields.max(other.fields);
        self.field_set |= other.field_set;
    }

    pub fn position(&self) -> Option<Span> {
        self.field.or(self.player)
    }
}

impl Checker<'_> {
    fn own(&mut self) -> &mut Effects {
        &mut self.units[self.scope.unit].own
    }

    pub(super) fn note_param(&mut self, index: usize) {
        self.own().params = self.own().params.max(index + 1);
    }

    pub(super) fn note_field(&mut self, index: usize, span: Span) {
        self.own().field.get_or_insert(span);
        self.own().field_set |= field_bit(index);
        self.own().fields = self.own().fields.max(index + 1);
    }

    pub(super) fn note_player(&mut self, span: Span) {
        self.own().player.get_or_insert(span);
    }

    pub(super) fn note_print(&mut self, span: Span) {
        self.own().print.get_or_insert(span);
    }

    pub(super) fn note_draw(&mut self, span: Span) {
        self.own().draw.get_or_insert(span);
    }

    pub(super) fn note_judging(&mut self, span: Span) {
        self.own().judging.get_or_insert(span);
    }

    pub(super) fn note_use(&mut self, unit: usize) {
        self.units[self.scope.unit].uses.push(unit);
    }

    /// Each unit's effects, with those of everything that it uses.
    pub(super) fn spread_effects(&self) -> Vec<Effects> {
        let mut graph = DiGraph::<(), ()>::new();
        for _ in &self.units {
            graph.add_node(());
        }
        for (user, unit) in self.units.iter().enumerate() {
            for &used in &unit.uses {
                graph.add_edge(NodeIndex::new(user), NodeIndex::new(used), ());
            }
        }
        let mut effects = vec![Effects::default(); self.units.len()];
        // Components come with what is used before its users.
        for component in petgraph::algo::kosaraju_scc(&graph) {
            let mut total = Effects { is_recursive: component.len() > 1, ..Effects::default() };
            for member in &component {
                let unit = &self.units[member.index()];
                total.absorb(&unit.own);
                for &used in &unit.uses {
                    total.absorb(&effects[used]);
                    total.is_recursive |= used == member.index();
                }
            }
            component.iter().for_each(|member| effects[member.index()] = total);
        }
        effects
    }

    pub(super) fn check_effects(&mut self, effects: &[Effects]) {
        for (require, [condition, message]) in self.program.requires.iter_mut().zip(&self.requires)
        {
            let mut total = effects[*condition];
            total.absorb(&effects[*message]);
            require.params_read = total.params;
            require.reads_player = total.player.is_some();
            if let Some(start) = &self.program.start_player
                && require.reads_player
            {
                total.fields = total.fields.max(start.fields_before);
            }
            require.fields_read = total.position().map(|_| total.fields);
        }
        if self.program.start_player.is_some()
            && let Some(span) = self.starts_before_player.iter().find_map(|&it| effects[it].player)
        {
            let help = "only the start values of fields below `state player` can read it";
            self.advise(span, "`player` is read before its start value is known", help);
        }
        for (index, effects) in effects.iter().enumerate() {
            let unit = &self.units[index];
            let Some((span, message, help)) = self.offence(unit, effects) else { continue };
            let mut error = self.error(span, message).help(help);
            if !(unit.span.start..=unit.span.end).contains(&span.start) && !self.mistakes.is_full()
            {
                error =
                    error.note(format!("reached from {}", self.program.sources.locate(unit.span)));
            }
            self.report(error);
        }
    }

    /// The first thing that a unit does and may not: its place, a message and a help.
    fn offence(&self, unit: &Unit, effects: &Effects) -> Option<(Span, String, &'static str)> {
        use Context::*;
        let context = unit.context;
        if context == Function && !unit.is_cached {
            return None;
        }
        let subject = match context {
            Param => "a param",
            Const => "a constant",
            Bounds => "bounds",
            Function => "a `@cache` function",
            Judge => "a judge",
            Theory | CheckLine => "a theory",
            Show => "`show`",
            View => "`view`",
            Clicks => "`clicks`",
            Formula => "a setting",
            Message => "a message",
            Rule | EndRule | MoveHeader | Move | Symmetry => "the rules",
        };
        let position = effects.position().and_then(|span| {
            let help = match context {
                Param | Const => "it is fixed for the whole game; a `def` may read the position",
                Bounds => "bounds are fixed for the whole game; use params and constants",
                Function | Judge => "pass the value to the function as an argument",
                _ => return None,
            };
            let name = self.program.sources.text(span);
            Some((span, format!("{subject} cannot read `{name}`"), help))
        });
        let player = effects.player.filter(|_| matches!(context, Theory | CheckLine));
        let player = player.filter(|_| !self.program.has_player).map(|span| {
            let message = "a theory cannot read `player` unless the rules do".into();
            (span, message, "these rules give a position the same value whoever is to move")
        });
        let judging = effects.judging.filter(|_| context != Judge).map(|span| {
            (span, format!("{subject} cannot read input or call `solve`"), "only a `judge` can")
        });
        let print = effects.print.filter(|_| !matches!(context, Show | Judge)).map(|span| {
            let help = "only `show` and `judge` print; `assert False, f\"{x}\"` reveals a value";
            (span, format!("{subject} cannot print"), help)
        });
        let unswept = (effects.field_set & !unit.swept_fields).trailing_zeros() as usize;
        let unswept =
            self.program.fields.get(unswept).filter(|_| context == CheckLine && unswept < 128).map(
                |field| {
                    let message = format!("this `check` line has not set `{}` yet", field.name);
                    (unit.span, message, "set it earlier in the line")
                },
            );
        let draw = effects.draw.filter(|_| context != Move).map(|span| {
            (
                span,
                "nothing can be drawn at random here".into(),
                "only the body of a move draws, or a function without `@cache` that it calls",
            )
        });
        draw.or(position).or(unswept).or(player).or(judging).or(print)
    }
}
