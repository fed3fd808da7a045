//! Reads the nodes and edges of a DOT file. Attributes are about drawing, and are passed over.
//!
//! The `dot-parser` crate, which petgraph uses, is under the GPL. This one also bounds nesting and
//! memory, and builds no syntax tree.

use std::borrow::Cow;

use hashbrown::{HashMap, HashSet};

use super::Input;
use super::arrows::Arrows;
use super::dot_tokens::{Token, Tokens};
use crate::game::{Error, Result};
use crate::text::shortened;

const DEEPEST: usize = 100;

struct Parser<'a> {
    input: &'a Input<'a>,
    tokens: Tokens<'a>,
    arrows: Arrows,
    is_directed: bool,
    /// The nodes named so far in each subgraph that is open.
    open: Vec<Vec<u32>>,
    /// A subgraph's name can be used again within its parent, for the same nodes. Each is kept
    /// under its parent's id, with its own.
    subgraphs: HashMap<(usize, Cow<'a, str>), (usize, Vec<u32>)>,
    /// The id of the innermost open subgraph: the byte where it first opens.
    scope: usize,
    has_warned: bool,
}

pub(super) fn read(input: &Input) -> Result<Arrows> {
    let mut tokens = Tokens::new(input)?;
    tokens.eat("strict")?;
    let is_directed = tokens.eat("digraph")?;
    let (arrows, open, subgraphs) = Default::default();
    let mut parser =
        Parser { input, tokens, arrows, is_directed, open, subgraphs, scope: 0, has_warned: false };
    if !is_directed && !parser.tokens.eat("graph")? {
        return Err(parser.expected("`digraph` or `graph`"));
    }
    parser.name()?;
    parser.block()?;
    parser.tokens.eat(";")?;
    match parser.tokens.current {
        Token::End => Ok(parser.arrows.resolved()),
        _ => Err(parser.expected("the end of the file").help("a file holds one graph")),
    }
}

impl<'a> Parser<'a> {
    fn expected(&self, what: &str) -> Error {
        let found = match &self.tokens.current {
            Token::Name(name) => format!("`{}`", shortened(name)),
            Token::Mark(mark) => format!("`{mark}`"),
            Token::End => "the end of the file".into(),
        };
        self.input.error(self.tokens.byte, format_args!("expected {what}, and found {found}"))
    }

    /// A name, if one is next, with any that `+` joins to it.
    fn name(&mut self) -> Result<Option<Cow<'a, str>>> {
        let mut whole: Option<Cow<str>> = None;
        while matches!(self.tokens.current, Token::Name(_))
            && let Token::Name(part) = self.tokens.advance()?
        {
            whole = Some(whole.map_or(part.clone(), |whole| whole + part));
            if !self.tokens.eat("+")? {
                return Ok(whole);
            }
        }
        whole.map_or(Ok(None), |_| Err(self.expected("a name")))
    }

    fn required_name(&mut self) -> Result<Cow<'a, str>> {
        self.name()?.ok_or_else(|| self.expected("a name"))
    }

    fn block(&mut self) -> Result<()> {
        if !self.tokens.eat("{")? {
            return Err(self.expected("`{`"));
        }
        while !self.tokens.eat("}")? {
            match self.tokens.current {
                Token::End => return Err(self.expected("`}`")),
                Token::Mark(";") => _ = self.tokens.advance()?,
                Token::Mark("graph" | "node" | "edge") => {
                    self.tokens.advance()?;
                    if self.tokens.current != Token::Mark("[") {
                        return Err(self.expected("`[`").help("quote a name that is a keyword"));
                    }
                    self.attributes()?;
                }
                _ => self.statement()?,
            }
        }
        Ok(())
    }

    fn statement(&mut self) -> Result<()> {
        let first = self.name()?;
        if first.is_some() && self.tokens.eat("=")? {
            return self.required_name().map(drop);
        }
        let mut sources = self.operand(first)?;
        while let Token::Mark(arrow @ ("->" | "--")) = self.tokens.current {
            if (arrow == "->") != self.is_directed {
                return Err(self.expected(if self.is_directed { "`->`" } else { "`--`" }).help(
                    "a `digraph` has `->` edges, and a `graph` has `--`, which go both ways",
                ));
            }
            self.tokens.advance()?;
            let first = self.name()?;
            let targets = self.operand(first)?;
            for (&from, &to) in
                sources.iter().flat_map(|from| targets.iter().map(move |to| (from, to)))
            {
                self.arrows.add(from, to, self.input.budget)?;
                if !self.is_directed {
                    self.arrows.add(to, from, self.input.budget)?;
                }
            }
            sources = targets;
        }
        self.attributes()
    }

    /// The nodes on one side of an edge, given the name that they start with, if any.
    fn operand(&mut self, first: Option<Cow<'a, str>>) -> Result<Vec<u32>> {
        let mut nodes = Vec::new();
        match first {
            None => nodes = self.subgraph()?,
            Some(mut name) => loop {
                nodes.push(self.arrows.node(&name, self.input.budget)?);
                while self.tokens.eat(":")? {
                    self.required_name()?;
                }
                if !self.tokens.eat(",")? {
                    break;
                }
                name = self.required_name()?;
            },
        }
        if let Some(members) = self.open.last_mut() {
            if members.len() + nodes.len() > members.capacity().max(1024) {
                self.input.budget.admit(8 * (members.len() + nodes.len()) as u64)?;
            }
            members.extend(&nodes);
        }
        Ok(nodes)
    }

    fn subgraph(&mut self) -> Result<Vec<u32>> {
        if !matches!(self.tokens.current, Token::Mark("subgraph" | "{")) {
            return Err(self.expected("a node"));
        } else if self.open.len() >= DEEPEST {
            let why = format!("subgraphs are nested more than {DEEPEST} deep");
            return Err(self.input.error(self.tokens.byte, why));
        }
        let (parent, byte) = (self.scope, self.tokens.byte);
        let name = if self.tokens.eat("subgraph")? { self.name()? } else { None };
        let key = name.map(|name| (parent, name));
        self.input.budget.poll()?;
        let known = key.as_ref().and_then(|key| self.subgraphs.remove(key));
        let (id, members) = known.unwrap_or((byte, Vec::new()));
        self.open.push(members);
        if key.is_none() || self.tokens.current == Token::Mark("{") {
            self.scope = id;
            self.block()?;
            self.scope = parent;
        }
        let (mut members, mut seen) = (self.open.pop().unwrap_or_default(), HashSet::new());
        members.retain(|&node| seen.insert(node));
        self.subgraphs.extend(key.map(|key| (key, (id, members.clone()))));
        Ok(members)
    }

    fn attributes(&mut self) -> Result<()> {
        while self.tokens.eat("[")? {
            while !self.tokens.eat("]")? {
                let byte = self.tokens.byte;
                let key = self.name()?.ok_or_else(|| self.expected("an attribute or `]`"))?;
                let value = if self.tokens.eat("=")? { self.required_name()? } else { "".into() };
                let usual = if self.is_directed { "forward" } else { "none" };
                if key == "dir" && value != usual && !std::mem::replace(&mut self.has_warned, true)
                {
                    self.input.warning(byte, "`dir` is ignored: only the edges give moves");
                }
                _ = self.tokens.eat(",")? || self.tokens.eat(";")?;
            }
        }
        Ok(())
    }
}
