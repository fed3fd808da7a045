//! Random rule files that use the whole language and always type-check.

use fastrand::Rng;

use super::forms::{INTS, LISTS, TABLES};

/// A variable's type is how many lists deep it is.
struct Variable {
    name: String,
    depth: usize,
    writable: bool,
}

pub(crate) struct Generator {
    rng: Rng,
    text: String,
    variables: Vec<Variable>,
    /// The name, the argument types and the result type of each function so far.
    functions: Vec<(String, Vec<usize>, usize)>,
    names: usize,
    /// Whether numbers near and past 64 bits turn up.
    extreme: bool,
    /// The statements that suit the block being written, besides the usual ones.
    specials: Vec<&'static str>,
    in_loop: bool,
}

impl Generator {
    pub fn rules(seed: u64) -> String {
        let mut rng = Rng::with_seed(seed);
        let (extreme, text) = (rng.u8(..4) == 0, String::new());
        let mut generator = Self {
            rng,
            text,
            variables: vec![],
            functions: vec![],
            names: 0,
            extreme,
            specials: vec![],
            in_loop: false,
        };
        generator.file();
        generator.text
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    fn line(&mut self, indent: usize, text: &str) {
        self.text += &format!("{}{text}\n", "    ".repeat(indent));
    }

    fn declare(&mut self, prefix: &str, depth: usize, writable: bool) -> String {
        self.names += 1;
        let name = format!("{prefix}{}", self.names);
        self.variables.push(Variable { name: name.clone(), depth, writable });
        name
    }

    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.variables.len();
        let result = inside(self);
        self.variables.truncate(known);
        result
    }

    fn file(&mut self) {
        for depth in 0..3 {
            let (value, name) = (self.literal(depth, 9), self.declare("K", depth, false));
            self.line(0, &format!("const {name} = {value}"));
        }
        let fields = self.variables.len()..self.variables.len() + 4;
        for depth in [0, 1, self.rng.usize(..3), self.rng.usize(..2)] {
            let bounds = self.pick(&["", "", "", ": 0..3", ": -4..20", ": 0..2**64 - 1"]);
            let bounds = if depth == 1 && bounds.is_empty() && self.rng.u8(..4) == 0 {
                ": sorted"
            } else {
                bounds
            };
            let (value, name) = (self.literal(depth, 3), self.declare("f", depth, false));
            self.line(0, &format!("state {name}{bounds} = {value}"));
        }
        let has_parts = self.rng.u8(..6) == 0;
        if !has_parts && self.rng.bool() {
            self.variables.push(Variable { name: "player".into(), depth: 0, writable: false });
        }
        (0..self.rng.usize(..3)).for_each(|_| self.function());
        let kinds = [
            ("lose", "prefer #", "claim win = #"),
            ("draw", "again", "claim outcome = #"),
            ("score (#)", "gain #", "claim score = #"),
            ("end", "cost abs(#)", "claim cost = #"),
        ];
        let parts = ("lose", "part f4 = #", "claim grundy = #");
        let (end, amount, claim) = if has_parts { parts } else { self.pick(&kinds) };
        for condition in ["(#) % 7 == 5", "stuck and (#)"] {
            let rule = self.fill(&format!("{end} if {condition}"), 2);
            self.line(0, &rule);
        }
        self.variables[fields.clone()].iter_mut().for_each(|field| field.writable = true);
        self.specials =
            vec!["skip", "return", if has_parts { amount } else { "again" }, amount, amount];
        let always = self.fill(amount, 1);
        self.line(0, &format!("move wait if False: {always}"));
        (0..self.rng.usize(1..3)).for_each(|index| self.scoped(|g| g.move_rule(index)));
        self.variables[fields].iter_mut().for_each(|field| field.writable = false);
        self.variables.retain(|variable| variable.name != "player");
        self.functions.clear();
        self.specials = vec![claim];
        self.line(0, "theory t:");
        self.block(1, 2);
        let claim = self.fill(claim, 2);
        self.line(1, &claim);
    }

    fn function(&mut self) {
        let (name, result) = (format!("g{}", self.functions.len()), self.rng.usize(..2));
        let types: Vec<_> = (0..self.rng.usize(1..3)).map(|_| self.rng.usize(..3)).collect();
        let (is_cached, recurses) = (self.rng.u8(..4) == 0, self.rng.u8(..3) == 0);
        let hidden = if is_cached { self.variables.split_off(3) } else { vec![] };
        let functions =
            if is_cached { std::mem::take(&mut self.functions) } else { self.functions.clone() };
        self.scoped(|g| {
            let args: Vec<_> = types.iter().map(|&depth| g.declare("_a", depth, true)).collect();
            g.line(
                0,
                &format!(
                    "{}def {name}(n, {}):",
                    if is_cached { "@cache\n" } else { "" },
                    args.join(", ")
                ),
            );
            g.specials = vec![["return #", "return @"][result]];
            g.block(1, 1);
            let last = g.expression(result, 2);
            if recurses {
                g.line(1, &format!("if n > 0: return {name}(n - 1, {}) + {last}", args.join(", ")));
            }
            g.line(1, &format!("return {last}"));
        });
        self.variables.extend(hidden);
        self.functions = functions;
        self.functions.push((name, types, result));
    }

    fn move_rule(&mut self, index: usize) {
        let args = (0..self.rng.usize(..3)).map(|_| {
            let depth = usize::from(self.rng.u8(..5) == 0);
            let range = self.expression(depth + 1, 1);
            format!("{} in ({range})[:{}]", self.declare("x", depth, false), self.pick(&[3, 5]))
        });
        let args = args.collect::<Vec<_>>().join(", ");
        let args = if args.is_empty() { args } else { format!("({args})") };
        let guard = if self.rng.bool() { self.fill(" if #", 2) } else { String::new() };
        self.line(0, &format!("move m{index}{args}{guard}:"));
        self.block(1, 2);
    }

    fn block(&mut self, indent: usize, nesting: usize) {
        self.scoped(|g| (0..g.rng.usize(1..5)).for_each(|_| g.statement(indent, nesting)));
    }

    fn looped(&mut self, indent: usize, nesting: usize) {
        let outer = std::mem::replace(&mut self.in_loop, true);
        self.block(indent, nesting);
        self.in_loop = outer;
    }

    fn statement(&mut self, indent: usize, nesting: usize) {
        let text = match self.rng.u8(if nesting == 0 { 4 } else { 0 }..14) {
            0 | 1 => {
                for head in &["if #:", "elif #:", "else:"][..self.rng.usize(1..4)] {
                    let head = self.fill(head, 2);
                    self.line(indent, &head);
                    self.block(indent + 1, nesting - 1);
                }
                return;
            }
            2 => {
                return self.scoped(|g| {
                    let clause = g.for_clause(1);
                    g.line(indent, &format!("{clause}:"));
                    g.looped(indent + 1, nesting - 1);
                });
            }
            3 => {
                let (start, test) = (self.fill("(#) % 4", 1), self.pick(&["", "", " and (#)"]));
                let (test, counter) = (self.fill(test, 1), self.declare("_w", 0, false));
                self.line(indent, &format!("{counter} = {start}"));
                self.line(indent, &format!("while {counter} < 5{test}:"));
                self.line(indent + 1, &format!("{counter} += 1"));
                return self.looped(indent + 1, nesting - 1);
            }
            4 | 5 => {
                let depth = self.rng.usize(..3);
                let value = self.expression(depth, 3);
                format!("{} = {value}", self.declare("_v", depth, true))
            }
            6 | 7 => {
                let mut options = self.specials.clone();
                options.extend(if self.in_loop { &["break", "continue"][..] } else { &[] });
                let special = self.pick(&options);
                self.fill(&format!("if #: {special}"), 2)
            }
            _ => self.change(),
        };
        self.line(indent, &text);
    }

    fn change(&mut self) -> String {
        let writable: Vec<_> = self
            .variables
            .iter()
            .filter(|v| v.writable)
            .map(|v| (v.name.clone(), v.depth))
            .collect();
        let Some((mut place, mut depth)) = self.rng.choice(writable) else { return "pass".into() };
        let mut guards = vec!["True".to_owned()];
        while depth > 0 && self.rng.u8(..3) > 0 {
            guards.push(place.clone());
            (place, depth) = (self.item_of(&place), depth - 1);
        }
        let forms: &[&str] = match depth {
            0 => &[
                "P = #",
                "P = (#) % 4",
                "P = (#) & 3",
                "P += #",
                "P -= 1",
                "P ^= #",
                "P, _u = #, #",
            ],
            1 => &[
                "P = @",
                "P += @",
                "P.append(#)",
                "P.extend(@)",
                "P.sort()",
                "P.reverse()",
                "P.insert(#, #)",
                "P[#:#] = @",
                "P[::2] = [7] * len(P[::2])",
                "_u = P.pop() if P else 0",
                "_u = P.pop((#) % len(P)) if P else 0",
                "P.append(2); P.remove(2)",
                "P = [(x + 1) % 3 for x in P]",
                "P = P[::-1]",
                "P.sort(reverse=(#) > 1)",
                "P = P + [P.pop() if P else 0]",
            ],
            _ => &[
                "P = $",
                "P.append(@)",
                "P += $",
                "P.sort()",
                "P[1:] = $",
                "P = [r[::-1] for r in P]",
                "P.reverse()",
            ],
        };
        let form = self.pick(forms);
        format!("if {}: {}", guards.join(" and "), self.fill(form, 2).replace('P', &place))
    }

    fn item_of(&mut self, list: &str) -> String {
        let index = self.pick(&["0", "-1", "(#) % len(P)", "(#) % len(P)", "~((#) % len(P))"]);
        format!("{list}[{}]", self.fill(index, 1).replace('P', list))
    }

    fn for_clause(&mut self, size: usize) -> String {
        let depth = usize::from(self.rng.u8(..4) == 0);
        let (list, other) = (self.expression(depth + 1, size), self.expression(1, size));
        let item = self.declare("_i", depth, false);
        match self.rng.u8(..6) {
            0 => format!("for {}, {item} in enumerate({list})", self.declare("_i", 0, false)),
            1 => format!("for {item}, {} in zip({list}, {other})", self.declare("_i", 0, false)),
            _ => format!("for {item} in ({list})"),
        }
    }

    fn comprehension(&mut self, depth: usize, size: usize) -> String {
        self.scoped(|g| {
            let mut clauses = g.for_clause(size);
            match g.rng.u8(..5) {
                0 | 1 => clauses += &g.fill(" if #", size),
                2 => clauses += &format!(" {}", g.for_clause(0)),
                _ => {}
            }
            format!("{} {clauses}", g.expression(depth, size))
        })
    }

    /// Replaces each `#`, `@` and `$` with an integer, a list and a list of lists.
    fn fill(&mut self, template: &str, size: usize) -> String {
        template
            .chars()
            .map(|c| "#@$".find(c).map_or(c.into(), |depth| self.expression(depth, size)))
            .collect()
    }

    fn literal(&mut self, depth: usize, most: i64) -> String {
        if depth == 0 {
            return self.rng.i64(0..=most).to_string();
        }
        let len = if depth == 1 { self.pick(&[1, 2, 3, 4, 9, 12, 40]) } else { 3 };
        let row = self.rng.bool().then(|| self.rng.usize(1..4));
        let items = (0..len).map(|_| match row.filter(|_| depth == 2) {
            Some(len) => {
                format!("{:?}", (0..len).map(|_| self.rng.i64(0..=most)).collect::<Vec<_>>())
            }
            None => self.literal(depth - 1, most),
        });
        format!("[{}]", items.collect::<Vec<_>>().join(", "))
    }

    fn expression(&mut self, depth: usize, size: usize) -> String {
        let named: Vec<_> = self
            .variables
            .iter()
            .skip(usize::from(self.rng.bool()) * 3)
            .filter(|v| v.depth == depth)
            .map(|v| v.name.clone())
            .collect();
        if size == 0 || self.rng.u8(..5) == 0 {
            return match self.rng.choice(named).filter(|_| self.rng.u8(..4) > 0) {
                Some(name) => name,
                None if depth == 0 && self.extreme && self.rng.u8(..3) == 0 => {
                    format!(
                        "({})",
                        self.pick(&[
                            "2**63",
                            "2**63 - 1",
                            "-2**63",
                            "2**64 - 1",
                            "2**62",
                            "2**32",
                            "-2**31",
                            "2**100"
                        ])
                    )
                }
                None if depth == 0 => format!("({})", self.rng.i64(-3..9)),
                None => self.literal(depth, 5),
            };
        }
        let (size, item) = (size - 1, depth.saturating_sub(1));
        let text = match (self.rng.u8(..12), depth) {
            (0, _)
                if let Some((name, types, _)) = self.rng.choice(
                    self.functions.iter().filter(|f| f.2 == depth).cloned().collect::<Vec<_>>(),
                ) =>
            {
                let args: Vec<_> =
                    types.iter().map(|&depth| self.expression(depth, size)).collect();
                format!("{name}({}, {})", self.fill("(#) % 3", 0), args.join(", "))
            }
            (1 | 2, 0 | 1) => {
                let list = self.expression(depth + 1, size);
                format!("{} if {list} else {}", self.item_of(&list), self.expression(depth, 0))
            }
            (3, 0) => {
                let (reduce, default) = self.pick(&[
                    ("sum", ""),
                    ("any", ""),
                    ("all", ""),
                    ("xor", ""),
                    ("min", ", default=3"),
                    ("max", ", default=0"),
                ]);
                format!("{reduce}(({}){default})", self.comprehension(0, size))
            }
            (3..=5, 1..) => format!("[{}]", self.comprehension(item, size)),
            _ => {
                let form = self.pick([INTS, LISTS, TABLES][depth]);
                self.fill(form, size)
            }
        };
        format!("({text})")
    }
}
