//! Calls: inlined where they can be, and real ones to recursive and `@cache` functions.

use std::mem::offset_of;

use super::symbol::Sym;
use super::walk::Changes;
use super::{Translator, Unit};
use crate::compile::machine::{Callee, Exit, Flow, Op, Stop};
use crate::compile::runtime::Call;
use crate::compile::runtime::Registers;
use crate::compile::runtime::helpers::{self, Purpose};
use crate::compile::shape::{Interval, Shape};
use crate::lang::ir::{Expr, Function, Span, Type, Variable};

impl Unit<'_> {
    /// What a real call passes: the arguments, then any fields and `player`.
    pub(super) fn outlined_args(&self, index: usize) -> Vec<Shape> {
        let function = &self.program.functions[index];
        let mut shapes: Vec<_> = function.args.iter().map(Shape::any).collect();
        if function.reads_position {
            shapes.extend(self.program.fields.iter().map(|field| Shape::any(&field.ty)));
            shapes.push(Shape::Int(Interval::WORD));
        }
        shapes
    }
}

impl Translator<'_, '_> {
    pub(super) fn call(&mut self, index: usize, args: &[Expr]) -> Flow<Sym> {
        let args = self.operands(args)?;
        self.call_on(index, args)
    }

    pub(super) fn call_on(&mut self, index: usize, mut args: Vec<Sym>) -> Flow<Sym> {
        let function = &self.program.functions[index];
        if !function.recursive && !function.cached {
            return self.inline(function, args);
        }
        if function.reads_position {
            args.extend_from_slice(&self.slots[self.frame.fields..=self.player_slot()]);
        }
        let mut words = vec![self.context];
        for arg in &args {
            words.push(self.word(arg)?);
        }
        let outlined = &mut self.unit.outlined;
        let number = outlined.iter().position(|&other| other == index).unwrap_or_else(|| {
            outlined.push(index);
            outlined.len() - 1
        });
        let callee = Callee::Function(self.unit.entries + number);
        let result = self.code.pin(Op::Call(callee, words), Interval::WORD);
        self.fuel_burns += 1;
        self.check_failed()?;
        match function.returns {
            Type::Nothing => Ok(Sym::Unset),
            _ => Sym::from_word(result, &Shape::any(&function.returns), false),
        }
    }

    /// The arguments stay the caller's, so one is marked shared only if the function changes it.
    fn inline(&mut self, function: &Function, args: Vec<Sym>) -> Flow<Sym> {
        self.computed(Sym::Unset, |t, _, returned| {
            t.frame.on_return = returned;
            t.with_locals(function.body.locals, |t| {
                for (index, arg) in args.into_iter().enumerate() {
                    let local = Variable::Local(index);
                    if !matches!(arg, Sym::Int(_))
                        && Changes(|other| other == local).in_stmts(&function.body.stmts)
                    {
                        t.share(&arg);
                    }
                    t.write(local, &[], arg)?;
                }
                t.run(&function.body.stmts)?;
                if function.returns == Type::Nothing { Ok(()) } else { Err(Stop::Dead) }
            })
        })
    }

    pub(super) fn outlined_body(&mut self, index: usize) -> Flow {
        let function = &self.program.functions[index];
        let shapes = self.unit.outlined_args(index);
        let args = shapes
            .iter()
            .enumerate()
            .map(|(at, shape)| Sym::from_word(self.code.arg(1 + at), shape, false));
        let mut args = args.collect::<Flow<Vec<_>>>()?;
        self.slots = args.split_off(function.args.len());

        let has_stack = self.helper(Call::of0(helpers::has_stack, []), Interval::BOOL);
        self.code.guard(has_stack)?;
        self.burn_fuel(Span::default())?;
        let cached = function
            .cached
            .then(|| self.site(Purpose::Cache, &args, &Shape::any(&function.returns)));
        let cached = cached.transpose()?;
        if let Some(call) = cached {
            let is_known = self.fallible_helper(Call::of2(helpers::apply, call), Interval::BOOL)?;
            self.when(is_known, |t| {
                let known = t.code.load(t.context, offset_of!(Registers, value), Interval::WORD);
                t.code.end(Exit::Return(known));
                Err(Stop::Dead)
            })?;
        }
        let result = self.inline(function, args)?;
        let result = self.word(&result)?;
        if let Some([site, args]) = cached {
            self.fallible_helper(
                Call::of3(helpers::remember, [site, args, result]),
                Interval::WORD,
            )?;
        }
        self.code.end(Exit::Return(result));
        Ok(())
    }
}
