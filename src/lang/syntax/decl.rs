//! Declarations: the top level of a file.

use super::ast::{
    self, Decl, DeclKind, Ending, Expr, ExprKind, File, Function, Move, Name, State, Stmt, StmtKind,
};
use super::lexer::Kind;
use super::parser::Parser;
use super::{DEEPEST, habits};
use crate::game::{Error, Result};
use crate::lang::Value;
use crate::text::offer;

pub const DECLARATIONS: &[&str] = &[
    "param",
    "const",
    "state",
    "def",
    "move",
    "win",
    "lose",
    "draw",
    "score",
    "end",
    "require",
    "include",
    "winner",
    "players",
    "impartial",
    "symmetry",
    "stage",
    "regions",
    "show",
    "view",
    "clicks",
    "theory",
    "judge",
];

impl Parser<'_> {
    pub fn file(&mut self) -> Result<File> {
        let mut file = File { description: None, decls: Vec::new() };
        self.lines(|parser| {
            let (start, is_first) = (parser.span(), parser.at == 0);
            if parser.kind() == Kind::Text {
                // Anywhere but first, a text is a comment.
                let text = parser.plain_text()?;
                if is_first {
                    file.description = Some((ast::description(&text), start));
                }
            } else {
                let is_assumed = parser.assumption()?;
                let kind = parser.declaration()?;
                file.decls.push(Decl { kind, span: parser.since(start), is_assumed });
            }
            parser.end_declaration()
        });
        Ok(file)
    }

    /// Passes an `assume`, and says whether there was one.
    fn assumption(&mut self) -> Result<bool> {
        if self.text_at(self.at + 1) == "=" || !self.eat("assume") {
            return Ok(false);
        } else if !matches!(self.peek(), "theory" | "symmetry" | "regions") {
            return Err(self.unexpected("`theory`, `symmetry` or `regions`"));
        }
        Ok(true)
    }

    fn end_declaration(&mut self) -> Result<()> {
        if matches!(self.token_at(self.at - 1).kind, Kind::Newline | Kind::Dedent) {
            return Ok(());
        }
        if self.eat(";") | self.eat_kind(Kind::Newline) {
            return Ok(());
        }
        Err(self.unexpected("the end of the line"))
    }

    fn plain_text(&mut self) -> Result<Value> {
        if self.kind() != Kind::Text {
            return Err(self.unexpected("a name in quotes"));
        }
        match self.quoted()? {
            Expr { kind: ExprKind::Literal(text), .. } => Ok(text),
            Expr { span, .. } => Err(self.error(span, "an f-string cannot be used here")),
        }
    }

    fn declaration(&mut self) -> Result<DeclKind> {
        if self.eat("@") {
            self.expect("cache").map_err(|error| error.help("the only decorator is `@cache`"))?;
            self.eat_kind(Kind::Newline);
            self.expect("def")?;
            return self.function(true).map(DeclKind::Function);
        }
        let word = self.peek();
        if !DECLARATIONS.contains(&word) || self.text_at(self.at + 1) == "=" {
            return Err(self.not_a_declaration());
        }
        self.advance();
        Ok(match word {
            "include" => DeclKind::Include(self.plain_text()?.to_string()),
            "param" => {
                let name = self.name("the param's name")?;
                match self.peek() {
                    "(" => DeclKind::Function(self.function_param(name)?),
                    _ => DeclKind::Param(name, self.initial_value()?),
                }
            }
            "const" => DeclKind::Const(self.name("the constant's name")?, self.initial_value()?),
            "state" if self.peek() == "player" => self.start_player()?,
            "state" => DeclKind::State(self.state()?.into()),
            "require" => DeclKind::Require(self.expr()?, self.message()?),
            "def" => DeclKind::Function(self.function(false)?),
            "move" => DeclKind::Move(self.move_rule()?),
            "players" => {
                let count = self.peek();
                if !self.eat("1") && !self.eat("2") {
                    return Err(self.unexpected("1 or 2"));
                }
                DeclKind::Puzzle(count == "1")
            }
            "impartial" => DeclKind::Impartial,
            "symmetry" => DeclKind::Symmetry(self.name("the symmetry's name")?, self.block()?),
            "stage" => DeclKind::Stage(self.expr()?),
            "regions" => self.regions()?,
            "show" => DeclKind::Show(self.block()?),
            "view" => DeclKind::View(self.block()?),
            "clicks" => self.clicks()?,
            "theory" => DeclKind::Theory(self.name("the theory's name")?, self.block()?),
            "judge" => DeclKind::Judge(self.block()?),
            _ => self.end_rule(word)?,
        })
    }

    fn clicks(&mut self) -> Result<DeclKind> {
        let name = self.name("the move's name")?;
        let args = match self.eat("(") {
            true => self.separated(")", |parser| parser.name("a name for the argument"))?,
            false => Vec::new(),
        };
        self.expect(":").map_err(|error| error.help("write `clicks place(i): [i]`"))?;
        Ok(DeclKind::Clicks(ast::Clicks { name, args, names: self.expr()? }))
    }

    fn regions(&mut self) -> Result<DeclKind> {
        let (field, mut options) = (self.name("the board's name")?, Vec::new());
        self.expect(":").map_err(|error| error.help("write `regions board: wall = 1`"))?;
        while options.is_empty() || self.eat(",") {
            let name = self.name("`wall` or `diagonal`")?;
            self.expect("=")?;
            options.push((name, self.expr()?));
        }
        Ok(DeclKind::Regions(field, options))
    }

    fn not_a_declaration(&self) -> Error {
        let (word, error) = (self.peek(), self.unexpected("a declaration"));
        if self.kind() != Kind::Word {
            error
        } else if self.text_at(self.at + 1) == "=" {
            error.help("put `state` (a field), `param` (a setting) or `const` before the name")
        } else if let Some(help) = habits::foreign_statement(word) {
            error.help(help)
        } else if matches!(word, "if" | "for" | "while" | "print" | "return" | "assert") {
            error.help("statements go inside a `move`, a `def` or another block")
        } else if matches!(word, "claim" | "check") {
            error.help("this goes inside a `theory`")
        } else {
            offer(error, word, "declarations", DECLARATIONS)
        }
    }

    fn initial_value(&mut self) -> Result<Expr> {
        if self.peek() == "," {
            return Err(self.unexpected("`=`").help("declare each name on a line of its own"));
        }
        self.expect("=")?;
        self.expr_list()
    }

    fn state(&mut self) -> Result<State> {
        let name = self.name("the field's name")?;
        let (mut sorted, mut bounds) = (false, None);
        if self.eat(":") {
            sorted = self.eat("sorted");
            if !sorted || self.peek() != "=" {
                let range = self.range()?;
                let ExprKind::Through(low, high) = range.kind else {
                    return Err(self
                        .error(range.span, "expected bounds such as `0..9`, or `sorted`")
                        .help("a field's type is that of its start value"));
                };
                bounds = Some((*low, *high));
            }
        }
        Ok(State { name, sorted, bounds, start: self.initial_value()? })
    }

    fn start_player(&mut self) -> Result<DeclKind> {
        self.advance();
        self.expect("=").map_err(|error| error.help("`player` is 0 or 1, and takes no bounds"))?;
        Ok(DeclKind::StartPlayer(self.expr()?, self.message()?))
    }

    fn arguments(&mut self) -> Result<Vec<(Name, Option<Expr>)>> {
        self.expect("(")?;
        self.separated(")", |parser| {
            let name = parser.name("an argument's name")?;
            if parser.peek() == ":" {
                return Err(parser.error(parser.span(), "types are inferred, not written"));
            }
            Ok((name, parser.eat("=").then(|| parser.expr()).transpose()?))
        })
    }

    pub fn function(&mut self, cached: bool) -> Result<Function> {
        let (name, args) = (self.name("the function's name")?, self.arguments()?);
        Ok(Function { name, args, body: self.block()?, cached, setting: None })
    }

    /// What follows the name in `f(q) = 2 * q`.
    pub fn function_param(&mut self, name: Name) -> Result<Function> {
        let args = self.arguments()?;
        let signature = self.since(name.span);
        let start = self.token_at(self.at + 1).span;
        let value = self.initial_value()?;
        let span = self.since(start);
        let body = vec![Stmt { kind: StmtKind::Return(Some(value)), span }];
        Ok(Function { name, args, body, cached: false, setting: Some((signature, span)) })
    }

    fn move_rule(&mut self) -> Result<Move> {
        let name = self.name("the move's name")?;
        let args = match self.eat("(") {
            true => self.separated(")", Self::move_argument)?,
            false => Vec::new(),
        };
        if args.len() > DEEPEST {
            return Err(self.too_deep(name.span));
        }
        let guard = self.eat("if").then(|| self.expr()).transpose()?;
        Ok(Move { name, args, guard, body: self.block()? })
    }

    fn move_argument(&mut self) -> Result<(Expr, Expr)> {
        if self.peek() == "(" {
            let names = self.nested(Self::bracketed)?;
            self.expect("in")?;
            return Ok((names, self.expr()?));
        }
        let (Name { text, span }, range) = self.binding("in")?;
        Ok((self.node(ExprKind::Name(text), span)?, range))
    }

    fn end_rule(&mut self, word: &str) -> Result<DeclKind> {
        let ending = match word {
            "win" => Ending::Win,
            "lose" => Ending::Lose,
            "draw" => Ending::Draw,
            "end" => Ending::End,
            "winner" => Ending::Winner(self.before_last_if()?),
            _ => Ending::Score(self.before_last_if()?),
        };
        if !self.eat("if") {
            let help = "an end rule says when it applies, as in `if pile == 0` or `if stuck`";
            return Err(self.unexpected("`if`").help(help));
        }
        Ok(DeclKind::End(ending, self.expr()?))
    }

    fn before_last_if(&mut self) -> Result<Expr> {
        let mut index = self.at;
        while !self.ends_statement(index) {
            if self.text_at(index) == "if" {
                self.reserved_if = Some(index);
            }
            index = self.skip_group(index);
        }
        self.expr()
    }
}
