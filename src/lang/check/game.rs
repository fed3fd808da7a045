//! What kind of game the rules make, and which features cannot go together.

use super::Checker;
use super::effects::Effects;
use super::scope::Context;
use crate::game::{Goal, Kind};
use crate::lang::ir::{ClaimKind, EndResult, Span};

/// A word that bears on the kind of game, and its first use.
pub type Use = (&'static str, Span);

#[derive(Default)]
pub struct Features(Vec<Use>);

impl Features {
    pub fn note(&mut self, word: &'static str, span: Span) {
        if self.first(&[word]).is_none() {
            self.0.push((word, span));
        }
    }

    fn first(&self, words: &[&str]) -> Option<Use> {
        self.0.iter().copied().find(|(word, _)| words.contains(word))
    }

    fn span(&self, word: &str) -> Option<Span> {
        self.first(&[word]).map(|(_, span)| span)
    }
}

const KINDS: [(Kind, &[&str]); 3] = [
    (Kind::Outcome, &["win if", "lose if", "draw if", "winner"]),
    (Kind::Score, &["gain", "score"]),
    (Kind::Cost, &["cost"]),
];

impl Checker<'_> {
    pub(super) fn settle_game(&mut self, effects: &[Effects]) {
        use Context::{EndRule, Message, Move, MoveHeader, Rule, Symmetry};
        for (unit, effects) in self.units.iter().zip(effects) {
            if let Some(span) = effects.player
                && matches!(unit.context, Rule | Message | EndRule | MoveHeader | Move | Symmetry)
            {
                self.features.note("player", span);
                self.program.symmetries_take_sides |= matches!(unit.context, Symmetry);
            }
        }
        let kinds = KINDS.map(|(kind, words)| Some((kind, self.features.first(words)?)));
        let kinds: Vec<_> = kinds.into_iter().flatten().collect();
        if let [(_, first), (_, second), ..] = kinds[..] {
            let why = "a game is played for a win, for a score or for a cost; the last two end \
                       with `end if`, and --distance counts the moves of the first";
            self.clash(first, second, why);
        }
        let kind = kinds.last().map_or(Kind::Outcome, |&(kind, _)| kind);
        if let Some(span) = self.features.span("end if").filter(|_| kind == Kind::Outcome) {
            let help = "say who has won, with `win if`, `lose if` or `draw if`";
            self.advise(span, "`end if` is for games with `gain`, `score` or `cost`", help);
        }
        let partisan = ["player", "winner", "players 1"];
        let unsummable = [
            "win if",
            "draw if",
            "winner",
            "players 1",
            "again",
            "gain",
            "score",
            "cost",
            "randint",
            "choice",
        ];
        if let Some(part) = self.features.first(&["part"])
            && let Some(other) = self.features.first(&unsummable)
        {
            self.clash(part, other, "parts add up only in a game for two that the last mover wins");
        }
        if let Some(impartial) = self.features.first(&["impartial"])
            && let Some(other) = self.features.first(&partisan)
        {
            self.clash(impartial, other, "an impartial game has two players with the same moves");
        }
        if let Some(puzzle) = self.features.first(&["players 1"])
            && let Some(start) = self.features.first(&["state player"])
        {
            self.clash(puzzle, start, "the only player is always to move");
        }

        let (features, program) = (&self.features, &mut self.program);
        program.kind = kind;
        program.puzzle = features.span("players 1").is_some();
        program.has_player = features.first(&["player", "winner"]).is_some()
            || kind == Kind::Cost && !program.puzzle;
        program.impartial = features.first(&["impartial", "part"]).is_some() && !program.has_player;
        program.again = features.span("again");
        program.prefer = features.span("prefer");
        program.part = features.span("part");
        program.draw = features.first(&["randint", "choice"]).map(|(_, span)| span);
        for end in program.ends.iter_mut().filter(|_| program.puzzle) {
            if matches!(end.result, EndResult::Draw) {
                end.result = EndResult::Lose;
            }
        }
        if let Some(span) = self
            .features
            .span("solve_sum")
            .filter(|_| !self.program.impartial && !self.program.has_player)
        {
            let help = "declare `impartial`, if both players have the same moves";
            self.advise(
                span,
                "positions can be added only if the rules are `impartial` or read `player`",
                help,
            );
        }
        self.check_claims();
        let params =
            self.params.iter().zip(&self.program.params).map(|(&ty, it)| (ty, it.value.expr.span));
        let fields = self.fields.iter().zip(&self.program.fields).map(|(&ty, it)| (ty, it.span));
        for (ty, span) in params.chain(fields).collect::<Vec<_>>() {
            self.refuse_fractions(&super::Typed { expr: super::build::int(0, span), ty });
        }
    }

    fn clash(&mut self, a: Use, b: Use, why: &str) {
        let (earlier, later) = if a.1.start < b.1.start { (a, b) } else { (b, a) };
        let message = format!("`{}` cannot be used in a game with `{}`", later.0, earlier.0);
        let note = format!("`{}` is at {}", earlier.0, self.program.sources.locate(earlier.1));
        self.report(self.error(later.1, message).note(note).help(why));
    }

    fn check_claims(&mut self) {
        let (game, help) = match self.program.kind {
            Kind::Outcome => ("an outcome game", "claim `win` or `outcome`"),
            Kind::Score => ("a score game", "claim `score`"),
            Kind::Cost => ("a cost game", "claim `cost`"),
        };
        let no_grundy = self.features.first(&["player", "winner", "players 1"]);
        let claims = self.program.theories.iter().flat_map(|theory| theory.claims.clone());
        for (claim, span) in claims.collect::<Vec<_>>() {
            let (kind, value) = match claim {
                _ if (claim == ClaimKind::Expected) != self.program.draw.is_some() => {
                    match claim {
                        ClaimKind::Expected => self.advise(
                            span,
                            "a game without chance has no expected value to claim",
                            help,
                        ),
                        _ => self.advise(
                            span,
                            "a game of chance has only an expected value to claim",
                            "write `claim expected = Fraction(a, b)`",
                        ),
                    }
                    continue;
                }
                ClaimKind::Move | ClaimKind::Expected => continue,
                ClaimKind::Class if self.program.puzzle || !self.program.has_player => {
                    self.advise(
                        span,
                        "only a game of two players who differ has classes to claim",
                        help,
                    );
                    continue;
                }
                ClaimKind::Class => (Kind::Outcome, "class"),
                ClaimKind::Value => (Kind::Outcome, "canonical form"),
                ClaimKind::Win | ClaimKind::Outcome | ClaimKind::Bound(Goal::Outcome, _) => {
                    (Kind::Outcome, "win or loss")
                }
                ClaimKind::Grundy | ClaimKind::Bound(Goal::Grundy, _) => {
                    (Kind::Outcome, "Grundy value")
                }
                ClaimKind::Distance | ClaimKind::Bound(Goal::Distance, _) => {
                    (Kind::Outcome, "distance")
                }
                ClaimKind::Score | ClaimKind::Bound(Goal::Score, _) => (Kind::Score, "score"),
                ClaimKind::Cost | ClaimKind::Bound(Goal::Cost, _) => (Kind::Cost, "cost"),
            };
            if kind != self.program.kind {
                self.advise(span, format!("{game} has no {value} to claim"), help);
            } else if let (ClaimKind::Grundy | ClaimKind::Bound(Goal::Grundy, _), Some((word, _))) =
                (claim, no_grundy)
            {
                self.advise(
                    span,
                    format!("a game with `{word}` has no Grundy value to claim"),
                    help,
                );
            }
        }
    }
}
