//! From a root file to a checked program: includes, replacements and command-line extras.

use std::collections::{HashMap, HashSet};

use encoding_rs::Encoding;

use super::ir::{Program, Span};
use super::syntax::ast::{Decl, DeclKind};
use super::syntax::{self, DEEPEST};
use super::{Sources, check};
use crate::game::{Error, ErrorKind, Result, SourceFile};
use crate::text::{UNDECODED, counted, offer};

/// Finds the files that `include` names.
pub(crate) trait Includes {
    /// The file that `name` means inside the file called `from`. Equal names mean the same file.
    fn find(&mut self, name: &str, from: &str) -> Result<SourceFile>;
}

/// What the user adds to the files that hold the rules.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extras {
    /// Settings such as `f(q)=q*q`, each replacing a param that is a function.
    pub functions: Vec<String>,
    /// A claim such as `win = xor(piles) != 0`. It becomes the last theory, named `claim`.
    pub claim: Option<String>,
    /// That of files without a byte-order mark, if it is not UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// Whether every claim is assumed, or none is. By default the rules say.
    pub assume: Option<bool>,
}

pub(crate) fn load(
    root: SourceFile,
    includes: &mut dyn Includes,
    extras: &Extras,
) -> Result<Program> {
    let mut loader = Loader {
        includes,
        sources: Sources::default(),
        open: Vec::new(),
        seen: HashSet::new(),
        decls: Vec::new(),
        replaceable: HashMap::new(),
    };
    let description = loader.read(root)?;
    let Loader { mut sources, decls, seen, .. } = loader;
    let mut decls: Vec<Decl> = decls.into_iter().flatten().collect();
    if seen.len() > 1 {
        let spans = decls.iter().map(|decl| decl.span);
        sources.inlined = Some(description.iter().map(|(_, span)| *span).chain(spans).collect());
    }
    for setting in &extras.functions {
        replace_function(&mut sources, &mut decls, setting)?;
    }
    if let Some(claim) = &extras.claim {
        let file = SourceFile { name: "--claim".into(), text: claim.trim().into() };
        let span = sources.add(file, ErrorKind::Input)?;
        decls.push(syntax::parse_claim(&sources, span)?);
    }
    for decl in &mut decls {
        decl.is_assumed = extras.assume.unwrap_or(decl.is_assumed);
    }
    let mut program = check::program(&sources, &decls)?;
    program.description = description.map(|(text, _)| text).unwrap_or_default();
    program.function_settings.clone_from(&extras.functions);
    program.encoding = extras.encoding;
    Ok(program)
}

/// The first line of a rule file on which bytes did not decode, outside comments and descriptions.
pub(crate) fn undecoded_line(text: &str) -> Option<usize> {
    let mut sources = Sources::default();
    let file = SourceFile { name: String::new(), text: text.into() };
    let span = sources.add(file, ErrorKind::Rules).ok()?;
    let at = syntax::first_in_code(&sources, span, UNDECODED)?;
    Some(sources.text(span)[..at].matches('\n').count() + 1)
}

struct Loader<'a> {
    includes: &'a mut dyn Includes,
    sources: Sources,
    /// The chain of files being read, root first.
    open: Vec<String>,
    seen: HashSet<String>,
    /// `None` where a declaration was replaced.
    decls: Vec<Option<Decl>>,
    /// For `judge`, `show`, `player` and each theory: its index in `decls`, and its file.
    replaceable: HashMap<String, (usize, String)>,
}

impl Loader<'_> {
    /// Appends a file's declarations, and gives its description.
    fn read(&mut self, file: SourceFile) -> Result<Option<(String, Span)>> {
        let name = file.name.clone();
        let span = self.sources.add(file, ErrorKind::Rules)?;
        let parsed = syntax::parse_file(&self.sources, span)?;
        self.seen.insert(name.clone());
        self.open.push(name.clone());
        for decl in parsed.decls {
            match &decl.kind {
                DeclKind::Include(target) => self.include(target, &name, decl.span)?,
                DeclKind::Judge(_) => self.replace("`judge`".into(), &name, decl)?,
                DeclKind::Show(_) => self.replace("`show`".into(), &name, decl)?,
                DeclKind::View(_) => self.replace("`view`".into(), &name, decl)?,
                DeclKind::StartPlayer(..) => self.replace("`player`".into(), &name, decl)?,
                DeclKind::Theory(theory, _) => {
                    self.replace(format!("theory `{}`", theory.text), &name, decl)?;
                }
                _ => self.decls.push(Some(decl)),
            }
        }
        self.open.pop();
        Ok(parsed.description)
    }

    fn include(&mut self, target: &str, from: &str, span: Span) -> Result<()> {
        let file = self.includes.find(target, from).map_err(|e| e.at(self.sources.locate(span)))?;
        if let Some(first) = self.open.iter().position(|name| *name == file.name) {
            let circle =
                format!("{} includes {}", self.open[first..].join(" includes "), file.name);
            return Err(self.sources.error(span, "these includes go in a circle").note(circle));
        }
        if self.open.len() > DEEPEST {
            let message = format!("includes are nested more than {DEEPEST} deep");
            return Err(self.sources.error(span, message));
        }
        if !self.seen.contains(&file.name) {
            syntax::with_stack(|| self.read(file)).map_err(|e| e.at(self.sources.locate(span)))?;
        }
        Ok(())
    }

    fn replace(&mut self, what: String, file: &str, decl: Decl) -> Result<()> {
        if let Some((index, earlier_file)) = self.replaceable.get(&what) {
            if earlier_file == file {
                return Err(self.sources.error(decl.span, format!("{what} is declared twice")));
            }
            // A file's own block stands, even against one that it includes further down.
            if self.open.contains(earlier_file) {
                return Ok(());
            }
            self.decls[*index] = None;
        }
        self.replaceable.insert(what, (self.decls.len(), file.to_owned()));
        self.decls.push(Some(decl));
        Ok(())
    }
}

fn replace_function(sources: &mut Sources, decls: &mut [Decl], setting: &str) -> Result<()> {
    let file = SourceFile { name: "setting".into(), text: setting.trim().into() };
    let span = sources.add(file, ErrorKind::Input)?;
    let new = syntax::parse_function_setting(sources, span)?;
    let mut names = Vec::new();
    for decl in decls {
        let DeclKind::Function(old) = &mut decl.kind else { continue };
        let Some((signature, _)) = old.setting else { continue };
        if old.name.text != new.name.text {
            names.push(old.name.text.as_str());
        } else if old.args.len() == new.args.len() {
            *old = new;
            return Ok(());
        } else {
            let message =
                format!("`{}` takes {}", old.name.text, counted(old.args.len(), "argument"));
            let help = format!("write `{}=…`", sources.text(signature));
            return Err(sources.error(new.name.span, message).help(help));
        }
    }
    let message = format!("this game has no param that is a function named `{}`", new.name.text);
    Err(offer(sources.error(new.name.span, message), &new.name.text, "function params", &names))
}

/// For rules that must be whole.
pub(crate) struct NoIncludes;

impl Includes for NoIncludes {
    fn find(&mut self, _: &str, _: &str) -> Result<SourceFile> {
        Err(Error::new(ErrorKind::File, "these rules cannot include others"))
    }
}
