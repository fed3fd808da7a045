//! A position plus values, or positions of other games. Each is known to the sum by canonical forms.

use std::ops::ControlFlow;

use super::canonical::Canonical;
use super::data::{Exact, Valuation};
use super::play::State;
use super::solve::{MoveValue, Solution, Solve};
use super::{Options, Session};
use crate::engine::MoveGenerator;
use crate::game::{Error, ErrorKind, Kind, Player, Result, Value};
use crate::lang::{Move, Position};
use crate::load::assignments;
use crate::partisan::{Form, Forms, HeldForm, Notation, parse_value};
use crate::plan::{Grounds, Question};

enum Addend<'a> {
    Value(Form),
    Own(&'a mut Session, State),
    Other(Box<Session>, State),
}

/// Gets a move, and the form that it leaves.
type Each<'a> = &'a mut dyn FnMut(&mut Forms, Move, Form) -> Result<ControlFlow<()>>;

struct Adder {
    forms: Forms,
    mover: Player,
    grounds: Grounds,
}

impl Adder {
    fn read(&mut self, text: &str, options: &Options) -> Result<Addend<'static>> {
        let (game, settings) =
            text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
        let is_name = game.contains(char::is_alphanumeric)
            && !game.starts_with(['-', '+', '*', '^'])
            && !game.contains(['{', '(', '|']);
        match parse_value(&mut self.forms, text) {
            Err(error) if is_name && error.kind() == ErrorKind::Input => {}
            value => return value.map(Addend::Value),
        }
        let mut settings = assignments(settings);
        settings.retain(|setting| !setting.is_empty());
        let settings: Vec<_> = settings.iter().map(String::as_str).collect();
        let options = Options { claim: None, theory: None, ..options.clone() };
        let mut session = Session::open(game, &settings, &options)?;
        let mut state = session.start()?;
        if session.family.program.has_player {
            state.position.inner.player = self.mover;
        }
        Ok(Addend::Other(session.into(), state))
    }

    fn form(&mut self, session: &mut Session, state: &State, position: &Position) -> Result<Form> {
        let text = session.ask(&state.position, |planner| {
            let (reply, mut form) = planner.answer_with_form(position, Question::default())?;
            self.grounds.add(&reply);
            form.text(Notation::Short)
        })?;
        parse_value(&mut self.forms, &text)
    }

    fn value(&mut self, addend: &mut Addend) -> Result<Form> {
        match addend {
            Addend::Value(form) => Ok(*form),
            Addend::Own(session, state) => self.form(session, state, &state.position.inner),
            Addend::Other(session, state) => self.form(session, state, &state.position.inner),
        }
    }

    fn moves(&mut self, addend: &mut Addend, each: Each) -> Result<()> {
        let (session, state) = match addend {
            Addend::Own(session, state) => (&mut **session, &*state),
            Addend::Other(session, state) => (&mut **session, &*state),
            Addend::Value(form) => {
                for option in self.forms.options_of(*form, self.mover)? {
                    let text = crate::lang::Value::text(&self.forms.text(option, Notation::Short)?);
                    if each(&mut self.forms, Move::new("to".into(), vec![text]), option)?.is_break()
                    {
                        break;
                    }
                }
                return Ok(());
            }
        };
        let mut lister = session.ask(&state.position, |planner| {
            Ok(planner.generator().with_budget(planner.generator().budget().clone()))
        })?;
        let mut flow = Ok(ControlFlow::Continue(()));
        lister.moves(&state.position.inner, &mut |step| {
            flow = self
                .form(session, state, &step.child)
                .and_then(|left| each(&mut self.forms, step.label, left));
            flow.as_ref().map_or(ControlFlow::Break(()), |flow| *flow)
        })?;
        flow.map(drop)
    }
}

impl Session {
    pub(super) fn solve_with_addends(&mut self, state: &State, solve: &Solve) -> Result<Solution> {
        let Solve { distance, grundy, line, all, save, scratch, hosts, .. } = solve;
        if *distance
            || *grundy
            || *line
            || *all
            || [save, scratch, hosts].iter().any(|it| it.is_some())
        {
            let message =
                "a sum with a value or another game has an outcome, a value and moves, and no more";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let mut solution =
            self.solve(state, &Solve { value: true, without_move: true, ..Solve::default() })?;
        let (mover, options) = (state.to_move, self.options.clone());
        let forms = Forms::new(self.family.budget.clone());
        let mut adder = Adder { forms, mover, grounds: Grounds::default() };
        let mut addends = vec![Addend::Own(self, state.clone())];
        let mut terms = vec![adder.value(&mut addends[0])?];
        for text in &solve.plus {
            let placed = |error: Error| error.note(format!("in --plus '{text}'"));
            let mut addend = adder.read(text, &options).map_err(placed)?;
            terms.push(adder.value(&mut addend).map_err(placed)?);
            addends.push(addend);
        }
        let total = adder.forms.sum(&terms)?;
        let outcome =
            |wins: bool| Valuation::from(Value::new(Kind::Outcome, if wins { 1 } else { -1 }));
        let (wins, mut moves) = (adder.forms.is_won_by(total, mover)?, Vec::<MoveValue>::new());
        let own = state.position.inner.components().len();
        for (index, addend) in addends.iter_mut().enumerate() {
            if !solve.moves && (!wins || solve.without_move || !moves.is_empty()) {
                break;
            }
            let rest = adder.forms.sum(&[&terms[..index], &terms[index + 1..]].concat())?;
            adder.moves(addend, &mut |forms, label, left| {
                let left = forms.add(rest, left)?;
                let is_best = !forms.is_won_by(left, mover.other())?;
                let component =
                    if index == 0 { label.component.or(Some(0)) } else { Some(own + index - 1) };
                let text = Move { component, ..label }.to_string();
                if is_best || solve.moves {
                    let value = (solve.value && solve.moves)
                        .then(|| forms.text(left, Notation::Short))
                        .transpose()?;
                    moves.push(MoveValue {
                        text,
                        valuation: outcome(is_best),
                        exact: Exact::default(),
                        value,
                        is_best,
                    });
                }
                Ok(if is_best && !solve.moves {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                })
            })?;
        }
        let best: Vec<_> = moves.iter().filter(|it| it.is_best).map(|it| it.text.clone()).collect();
        let form = HeldForm::new(&mut adder.forms, |_| Ok(total))?;
        solution.canonical = solve.value.then(|| Canonical::of(form)).transpose()?;
        (solution.valuation, solution.plus) = (outcome(wins), solve.plus.clone());
        solution.best_move = best.first().filter(|_| !solve.without_move).cloned();
        (solution.moves, solution.best_moves) = solve.moves.then_some((moves, best)).unzip();
        (solution.source, solution.assumed) = (adder.grounds.source(), adder.grounds.assumed);
        Ok(solution)
    }
}
