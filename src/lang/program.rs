//! What a checked program tells about itself.

use std::fmt;

use super::ir::{EndResult, EndRule, Expr, ExprKind, MoveRule, Program, Setting, Type};
use super::{Move, Position, Sort, Value};
use crate::game::{Error, ErrorKind, Kind, Result};
use crate::text::{offer, shortened};

/// How much of one field or param a message quotes, in characters.
const QUOTED: usize = 200;
const PARTS_QUOTED: usize = 40;

impl Program {
    /// One text, with includes inlined, that loads to the same rules. Extras are left out.
    pub fn flattened(&self) -> String {
        match &self.sources.inlined {
            None => self.sources.root_text().to_owned(),
            Some(spans) => spans.iter().flat_map(|&span| [self.sources.text(span), "\n"]).collect(),
        }
    }

    pub fn setting(&self, name: &str) -> Result<Setting> {
        let params = (0..self.params.len()).map(Setting::Param);
        let all = params.chain((0..self.fields.len()).map(Setting::Field)).chain([Setting::Player]);
        if let Some(found) = all.clone().find(|&setting| self.setting_name(setting) == name) {
            return Ok(found);
        }
        let error = |message| Error::new(ErrorKind::Input, message);
        let is_named = |signature: &str| signature.split('(').next().map(str::trim) == Some(name);
        if let Some((signature, _)) = self.function_params.iter().find(|(text, _)| is_named(text)) {
            return Err(
                error(format!("`{name}` is a function")).help(format!("write '{signature}=…'"))
            );
        }
        if self.consts.iter().any(|constant| constant.name == name) {
            return Err(error(format!("`{name}` is a constant, so it cannot be set"))
                .help("declare it with `param` to make it a setting"));
        }
        let names: Vec<_> = all.map(|setting| self.setting_name(setting)).collect();
        let message = format!("this game has no param or field named `{}`", shortened(name));
        Err(offer(error(message), name, "settings", &names))
    }

    /// The end rules that are tested before the moves, and those after. `stuck` needs the moves, so
    /// the second start at its first mention.
    pub fn ends_around_moves(&self) -> (&[EndRule], &[EndRule]) {
        let ends = &self.ends;
        ends.split_at(ends.iter().position(|end| end.reads_stuck).unwrap_or(ends.len()))
    }

    /// What keeps this from being a game for two in which whoever cannot move loses, if anything does.
    pub fn why_not_normal_play(&self) -> Option<&'static str> {
        let ends = |is_it: fn(&EndResult) -> bool| self.ends.iter().any(|end| is_it(&end.result));
        let reasons = [
            (self.draw.is_some(), "it is a game of chance"),
            (self.puzzle, "it has one player"),
            (self.kind == Kind::Score, "it is played for a score"),
            (self.kind == Kind::Cost, "it is played for a cost"),
            (ends(|it| matches!(it, EndResult::Draw)), "it can end in a draw"),
            (
                ends(|it| !matches!(it, EndResult::Lose)),
                "`win if` or `winner` can end it with a win for the player to move",
            ),
            (self.again.is_some(), "a move can give an extra turn"),
        ];
        reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
    }

    /// Fails if this is a game of chance, which has no such thing.
    pub fn refuse_chance(&self, what: &str) -> Result<()> {
        self.draw.map_or(Ok(()), |_| Err(crate::game::not_with_chance(what)))
    }

    /// Whether its parts have to be added as canonical forms.
    pub fn has_partisan_parts(&self) -> bool {
        self.part.is_some() && self.has_player
    }

    pub fn setting_name(&self, setting: Setting) -> &str {
        match setting {
            Setting::Param(index) => &self.params[index].name,
            Setting::Field(index) => &self.fields[index].name,
            Setting::Player => "player",
        }
    }

    pub fn setting_type(&self, setting: Setting) -> Type {
        match setting {
            Setting::Param(index) => self.params[index].value.expr.ty.clone(),
            Setting::Field(index) => self.fields[index].ty.clone(),
            Setting::Player => Type::Int,
        }
    }

    pub fn setting_sort(&self, setting: Setting) -> &Sort {
        match setting {
            Setting::Param(index) => &self.params[index].sort,
            Setting::Field(index) => &self.fields[index].sort,
            Setting::Player => &Sort::Int,
        }
    }

    /// Each setting of a `solve` or a `solve_sum`, and whether it has a value for each component.
    pub fn roles(
        &self,
        settings: &[(Setting, Expr)],
        sum: bool,
    ) -> impl Iterator<Item = (Setting, bool)> {
        settings.iter().map(move |&(it, ref value)| (it, sum && value.ty != self.setting_type(it)))
    }

    /// Replaces a param's default or a field's start by a value of the same type.
    pub fn set_default(&mut self, setting: Setting, value: Value) {
        let thunk = match setting {
            Setting::Param(index) => &mut self.params[index].value,
            Setting::Field(index) => &mut self.fields[index].start,
            Setting::Player => return,
        };
        thunk.expr.kind = ExprKind::Literal(value);
    }

    /// Replaces a constant by a value of the same type.
    pub fn set_const(&mut self, index: usize, value: Value) {
        self.consts[index].value.expr.kind = ExprKind::Literal(value);
    }

    /// The constants that are values as they stand.
    pub fn plain_consts(&self) -> impl Iterator<Item = &Value> {
        self.consts.iter().filter_map(|constant| match &constant.value.expr.kind {
            ExprKind::Literal(value) => Some(value),
            _ => None,
        })
    }

    /// A setting's value as people see it, which in a graph is a node's name.
    pub fn shown(&self, setting: Setting, value: &Value) -> Value {
        match (&self.names, setting) {
            (Some(names), Setting::Field(_)) => names.text(value),
            _ => self.setting_sort(setting).show(value),
        }
    }

    /// A move that a theory claims, as people see it.
    pub fn shown_move(&self, claimed: &Move) -> Move {
        let is_it =
            |rule: &&MoveRule| *rule.name == *claimed.name && rule.args.len() == claimed.args.len();
        let rule = self.moves.iter().find(is_it);
        rule.map_or_else(|| claimed.clone(), |rule| rule.label(claimed.name.clone(), &claimed.args))
    }

    /// Whether every field is integers in lists.
    pub fn has_plain_fields(&self) -> bool {
        self.fields.iter().all(|field| field.sort.is_plain())
    }

    /// Whether a param's default or a field's start is a value as it stands, with nothing to work out.
    pub fn has_plain_default(&self, setting: Setting) -> bool {
        let thunk = match setting {
            Setting::Param(index) => &self.params[index].value,
            Setting::Field(index) => &self.fields[index].start,
            Setting::Player => return true,
        };
        matches!(thunk.expr.kind, ExprKind::Literal(_))
    }

    /// A position as messages show it: `pile=3 cap=2`, or for a sum `heap=3 + heap=5`.
    pub fn describe(&self, position: &Position) -> String {
        if let Some(parts) = &position.parts {
            let shown = parts.iter().take(PARTS_QUOTED).map(|part| self.describe(part));
            let more = parts.len().saturating_sub(PARTS_QUOTED);
            let all: Vec<_> = shown.chain((more > 0).then(|| format!("{more} more"))).collect();
            return if all.is_empty() { "nothing".into() } else { all.join(" + ") };
        }
        let fields = self.fields.iter().zip(&position.fields).enumerate();
        let fields = fields.map(|(index, (field, value))| {
            format!("{}={}", field.name, self.shown(Setting::Field(index), value).cut(QUOTED))
        });
        let player = self.has_player.then(|| format!("player={}", position.player as u8));
        fields.chain(player).collect::<Vec<_>>().join(" ")
    }
}

impl Type {
    /// How many lists deep it is, and what is innermost.
    pub(super) fn peeled(&self) -> (u32, &Type) {
        let (mut depth, mut inner) = (0, self);
        while let Type::List(item) = inner {
            (depth, inner) = (depth + 1, item);
        }
        (depth, inner)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (depth, inner) = self.peeled();
        let (one, many) = match inner {
            Type::Int => ("an integer", "integers"),
            Type::Answer => ("an answer", "answers"),
            Type::Nothing | Type::List(_) => ("nothing", "nothing"),
        };
        match depth {
            0 => f.write_str(one),
            _ => write!(f, "a list of {}{many}", "lists of ".repeat(depth as usize - 1)),
        }
    }
}
