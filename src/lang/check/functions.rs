//! Functions, typed anew for each set of argument types.

use super::effects::{Effects, Unit};
use super::scope::{Context, Scope};
use super::types::{Base, Ty};
use super::{Checker, Typed};
use crate::game::Error;
use crate::lang::Form;
use crate::lang::ir::{self, Body, Expr, ExprKind, Span, Stmt, StmtKind};
use crate::lang::syntax::ast;
use crate::text::{counted, shortened};

/// Past this many instances of a function, a call with `[]` shares the first that suits it.
const EAGER_INSTANCES: usize = 32;
const MOST_INSTANCES: usize = 256;
/// How much source may be checked over again for further instances, in bytes.
const MOST_REPEATED: usize = 4 << 20;
/// A callee is checked at its call, so that its result's type is known, down to this depth.
const DEEPEST_NESTING: usize = 64;
/// A default may call a function that has defaults, down to this depth.
const DEEPEST_DEFAULT: usize = 3;

#[derive(Default)]
pub struct Functions<'a> {
    templates: Vec<Template<'a>>,
    instances: Vec<Instance>,
    postponed: Vec<usize>,
    nesting: usize,
    defaults: usize,
    repeated: usize,
}

struct Template<'a> {
    source: &'a ast::Function,
    order: usize,
    has_result: bool,
    span: Span,
    instances: Vec<usize>,
}

struct Instance {
    template: usize,
    args: Vec<Ty>,
    returns: Ty,
    unit: usize,
    first_call: Span,
    /// `None` until it has been checked.
    body: Option<Body>,
}

impl<'a> Checker<'a> {
    pub(super) fn declare_function(&mut self, source: &'a ast::Function, order: usize) -> usize {
        let (mut has_result, mut span) = (false, source.name.span);
        ast::walk(&source.body, &mut |stmt| {
            has_result |= matches!(stmt.kind, ast::StmtKind::Return(Some(_)));
            span = span.to(stmt.span);
        });
        if let Some((signature, value)) = source.setting {
            let [signature, value] =
                [signature, value].map(|s| self.program.sources.text(s).into());
            self.program.function_params.push((signature, value));
        }
        let templates = &mut self.functions.templates;
        templates.push(Template { source, order, has_result, span, instances: Vec::new() });
        templates.len() - 1
    }

    pub(super) fn call_function(
        &mut self,
        template: usize,
        call: &'a ast::Call,
        span: Span,
    ) -> Typed {
        let mut first = Vec::new();
        if self.scope.instance.is_some_and(|own| self.functions.instances[own].template == template)
        {
            let passed_on = call.args.iter().filter_map(ast::Expr::name);
            passed_on.for_each(|name| *self.scope.reads.entry(name).or_default() -= 1);
        }
        if let Some(args) =
            self.arguments(self.functions.templates[template].source, call, &mut first, span)
            && let (args, types) = args.into_iter().map(|arg| (arg.expr, arg.ty)).unzip()
            && !self.ignores_types
            && let Some(index) = self.instance(template, types, span)
        {
            let Instance { returns, unit, .. } = self.functions.instances[index];
            self.note_use(unit);
            let call = self.node(ExprKind::Call(index, args), returns, span);
            return Typed { expr: call.expr.after(first), ..call };
        }
        self.unknown(span)
    }

    /// A call's arguments, in the function's order. If that is not the order of evaluation, `first`
    /// evaluates them. `None` after a mistake.
    fn arguments(
        &mut self,
        function: &'a ast::Function,
        call: &'a ast::Call,
        first: &mut Vec<Stmt>,
        span: Span,
    ) -> Option<Vec<Typed>> {
        let (name, wanted) = (&call.name.text, function.args.len());
        let is_direct = call.keywords.is_empty() && !call.args.iter().any(ast::Expr::is_starred);
        let mut given = Vec::new();
        for arg in &call.args {
            if let ast::ExprKind::Starred(list) = &arg.kind {
                let count = (wanted + 1).saturating_sub(call.args.len() + call.keywords.len());
                given.extend(self.spread(list, count, first).into_iter().map(Some));
            } else {
                let Typed { expr, ty } = self.maybe(arg);
                given.push(Some(Typed {
                    expr: if is_direct { expr } else { self.keep(expr, first) },
                    ty,
                }));
            }
        }
        let count = given.len() + call.keywords.len();
        given.resize_with(wanted.max(given.len()), || None);
        for (keyword, value) in &call.keywords {
            let Typed { expr, ty } = self.maybe(value);
            let (text, value) =
                (shortened(&keyword.text), Typed { expr: self.keep(expr, first), ty });
            match function.args.iter().position(|(arg, _)| arg.text == keyword.text) {
                Some(at) if given[at].is_none() => {
                    given[at] = Some(value);
                    continue;
                }
                Some(_) => self.refuse(keyword.span, format!("`{text}` is given twice")),
                None => {
                    self.refuse(keyword.span, format!("`{name}` has no argument named `{text}`"))
                }
            }
            return None;
        }
        for (value, (_, default)) in given.iter_mut().zip(&function.args) {
            if let Some(default) = default.as_ref().filter(|_| value.is_none()) {
                *value = Some(self.default(default));
            }
        }
        let args =
            given.into_iter().collect::<Option<Vec<_>>>().filter(|args| args.len() == wanted);
        if args.is_none() {
            let wanted = counted(wanted, "argument");
            self.refuse(span, format!("`{name}` takes {wanted}, and this gives {count}"));
        }
        args
    }

    /// The items of `*list`, which must be `count` unless it is a mixed tuple.
    fn spread(&mut self, list: &'a ast::Expr, count: usize, first: &mut Vec<Stmt>) -> Vec<Typed> {
        let (span, list) = (list.span, self.value(list));
        let (sort, value, types): (_, Expr, _) = match self.types.form(list.ty) {
            Some((Form::Tuple, parts)) => (self.sort(list.ty, span), list.expr, parts.to_vec()),
            _ => {
                let (items, item) = self.iterable(list);
                (self.sort(item.list(), span), items, vec![item; count])
            }
        };
        let (targets, items) = types.into_iter().map(|ty| self.typed_spare(ty, span)).unzip();
        first.push(super::build::assign(super::coercion::unpack(&sort, targets), value));
        items
    }

    /// An argument's default, which sees none of the caller's locals.
    fn default(&mut self, default: &'a ast::Expr) -> Typed {
        if self.functions.defaults >= DEEPEST_DEFAULT {
            self.refuse(
                default.span,
                format!("defaults call functions with defaults more than {DEEPEST_DEFAULT} deep"),
            );
            return self.unknown(default.span);
        }
        let locals =
            (std::mem::take(&mut self.scope.names), std::mem::take(&mut self.scope.assigned));
        self.functions.defaults += 1;
        let value = self.maybe(default);
        self.functions.defaults -= 1;
        (self.scope.names, self.scope.assigned) = locals;
        value
    }

    fn instance(&mut self, template: usize, args: Vec<Ty>, call: Span) -> Option<usize> {
        if let Some(found) = self.existing_instance(template, &args) {
            return Some(found);
        }
        let Template { source, has_result, span, ref instances, .. } =
            self.functions.templates[template];
        if !instances.is_empty() {
            self.functions.repeated += (span.end - span.start) as usize;
            if instances.len() >= MOST_INSTANCES || self.functions.repeated > MOST_REPEATED {
                let message = format!("`{}` is called with too many types", source.name.text);
                self.advise(
                    call,
                    message,
                    "does a recursive call wrap its argument in one more list?",
                );
                return None;
            }
        }
        if source.cached
            && args.iter().any(|&arg| self.types.holds(arg, |base, _| base == Base::Answer))
        {
            self.refuse(call, "a `@cache` function cannot take an answer");
        }
        let returns = if has_result { self.result_of(&source.body) } else { Ty::NOTHING };
        let (index, unit) = (self.functions.instances.len(), self.units.len());
        self.units.push(Unit::new(Context::Function, span));
        self.units[unit].is_cached = source.cached;
        self.functions.templates[template].instances.push(index);
        let instance = Instance { template, args, returns, unit, first_call: call, body: None };
        self.functions.instances.push(instance);
        if self.functions.nesting < DEEPEST_NESTING {
            self.check_instance(index);
        } else {
            self.functions.postponed.push(index);
        }
        Some(index)
    }

    fn existing_instance(&mut self, template: usize, args: &[Ty]) -> Option<usize> {
        let (types, Functions { templates, instances, .. }) = (&mut self.types, &self.functions);
        let known = &templates[template].instances;
        let pairs = |index: usize| instances[index].args.iter().copied().zip(args.iter().copied());
        let mut is_same = |index| pairs(index).all(|(a, b)| types.is_same(a, b));
        if let Some(&same) = known.iter().find(|&&index| is_same(index)) {
            return Some(same);
        }
        // A recursive call with a new `[]` would otherwise ask for instances without end.
        let may_share =
            |index: usize| instances[index].body.is_none() || known.len() >= EAGER_INSTANCES;
        known.iter().copied().find(|&index| {
            may_share(index)
                && pairs(index).all(|(a, b)| types.can_unify(a, b))
                && pairs(index).all(|(a, b)| types.unify(a, b))
        })
    }

    fn check_instance(&mut self, index: usize) {
        let Instance { template, unit, ref args, .. } = self.functions.instances[index];
        let args = args.clone();
        self.functions.nesting += 1;
        let body = self.function_body(template, &args, unit, Some(index));
        self.functions.instances[index].body = Some(body);
        self.functions.nesting -= 1;
    }

    fn function_body(
        &mut self,
        template: usize,
        args: &[Ty],
        unit: usize,
        instance: Option<usize>,
    ) -> Body {
        let Template { source, order, .. } = self.functions.templates[template];
        let outer = std::mem::replace(&mut self.scope, Scope::new(Context::Function, order, unit));
        self.scope.instance = instance;
        self.scope.is_closure = self.is_closure(template);
        let is_from_judge = self.scope.is_closure && outer.context == Context::Judge;
        let mut outer = Some(outer);
        if is_from_judge {
            self.closures.judge = outer.take();
        }
        for ((arg, _), &ty) in source.args.iter().zip(args) {
            if self.scope.names.contains_key(arg.text.as_str()) {
                self.refuse(arg.span, format!("two arguments are named `{}`", arg.text));
            }
            self.scope.bind(&arg.text, ty);
        }
        let mut body = self.body(&source.body);
        let span = source.name.span;
        body.stmts.extend(
            self.implied_none(span).map(|none| Stmt { kind: StmtKind::Return(Some(none)), span }),
        );
        self.warn_of_changed_arguments(source, self.functions.templates[template].has_result);
        self.scope = outer.or_else(|| self.closures.judge.take()).unwrap_or_default();
        body
    }

    fn is_closure(&self, template: usize) -> bool {
        let name = self.functions.templates[template].source.name.text.as_str();
        self.closures.defined.get(name) == Some(&template)
    }

    pub(super) fn check_postponed_functions(&mut self) {
        while let Some(index) = self.functions.postponed.pop() {
            self.check_instance(index);
        }
    }

    /// Looks for the mistakes that do not depend on types. Nothing of it is kept.
    pub(super) fn check_uncalled_functions(&mut self) {
        self.ignores_types = true;
        for index in 0..self.functions.templates.len() {
            let Template { source, span, ref instances, .. } = self.functions.templates[index];
            if instances.is_empty() && !self.is_closure(index) {
                let args: Vec<Ty> = source.args.iter().map(|_| self.types.fresh()).collect();
                let unit = self.units.len();
                self.units.push(Unit::new(Context::Function, span));
                self.units[unit].is_cached = source.cached;
                self.function_body(index, &args, unit, None);
            }
        }
        self.ignores_types = false;
    }

    /// The type that `return` must give here, if it is known.
    pub(super) fn result_type(&self) -> Option<Ty> {
        self.scope.instance.map(|index| self.functions.instances[index].returns)
    }

    /// Says which call gave the function being checked its types.
    pub(super) fn note_call(&mut self, error: Error) -> Error {
        let Some(index) = self.scope.instance else { return error };
        let Instance { template, first_call, ref args, .. } = self.functions.instances[index];
        let name = &self.functions.templates[template].source.name.text;
        let args: Vec<_> = args.iter().map(|&arg| self.types.describe(arg)).collect();
        let with =
            if args.is_empty() { String::new() } else { format!(" with {}", args.join(", ")) };
        error.note(format!(
            "`{name}` is called{with} at {}",
            self.program.sources.locate(first_call)
        ))
    }

    pub(super) fn collect_functions(&mut self, effects: &[Effects]) {
        for instance in std::mem::take(&mut self.functions.instances) {
            let source = self.functions.templates[instance.template].source;
            let (effects, span) = (&effects[instance.unit], source.name.span);
            let function = ir::Function {
                name: source.name.text.clone(),
                args: instance.args.iter().map(|&arg| self.settled(arg, span)).collect(),
                returns: self.settled(instance.returns, span),
                body: instance
                    .body
                    .unwrap_or(Body { stmts: Vec::new(), locals: instance.args.len() }),
                cached: source.cached,
                recursive: effects.is_recursive,
                reads_position: effects.position().or(effects.draw).is_some(),
                draws: effects.draw.is_some(),
            };
            self.program.functions.push(function);
        }
    }
}
