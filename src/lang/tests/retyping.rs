//! A name that changes type either is refused, or reads as it would in Python.

use fastrand::Rng;

use super::{judged, program};

/// A statement about one name, `x`. Each condition and each count is read from the input.
enum Step {
    Assign(String),
    Print,
    Break,
    Continue,
    If(Vec<Step>, Vec<Step>),
    While(Vec<Step>),
    /// A loop that assigns this value to `x`.
    For(String, Vec<Step>),
}

fn random_block(random: &mut Rng, depth: u32, in_loop: bool) -> Vec<Step> {
    let step = |random: &mut Rng| {
        let number = random.u32(..1000);
        let value = if random.bool() { format!("[{number}]") } else { number.to_string() };
        match random.u32(..if depth == 0 { 5 } else { 10 }) {
            0 | 1 => Step::Assign(value),
            4 if in_loop && random.bool() => Step::Break,
            4 if in_loop => Step::Continue,
            2..=4 => Step::Print,
            5 | 6 => {
                let [yes, no] = [(); 2].map(|()| random_block(random, depth - 1, in_loop));
                Step::If(yes, no)
            }
            7 | 8 => Step::While(random_block(random, depth - 1, true)),
            _ => Step::For(value, random_block(random, depth - 1, true)),
        }
    };
    (0..random.u32(..4)).map(|_| step(random)).collect()
}

fn source(block: &[Step], depth: usize) -> String {
    let (indent, inner) = (" ".repeat(depth), |block| source(block, depth + 1));
    let lines = block.iter().map(|step| match step {
        Step::Assign(value) => format!("{indent}x = {value}\n"),
        Step::Print => format!("{indent}print(x)\n"),
        Step::Break => format!("{indent}break\n"),
        Step::Continue => format!("{indent}continue\n"),
        Step::If(yes, no) => {
            format!("{indent}if read():\n{}{indent}else:\n{}", inner(yes), inner(no))
        }
        Step::While(body) => format!("{indent}while read():\n{}", inner(body)),
        Step::For(value, body) => format!("{indent}for x in [{value}] * read():\n{}", inner(body)),
    });
    lines.collect::<String>() + &indent + "pass\n"
}

/// Runs steps with one variable of any type, and makes up the input as it goes.
struct Plain {
    random: Rng,
    x: Option<String>,
    input: String,
    /// `None` once `x` has been read before it was assigned.
    output: Option<String>,
}

impl Plain {
    fn read(&mut self) -> u32 {
        let number = self.random.u32(..3);
        self.input += &format!("{number} ");
        number
    }

    /// Gives the `break` or `continue` that ends the block early.
    fn run<'a>(&mut self, block: &'a [Step]) -> Option<&'a Step> {
        for step in block {
            match step {
                Step::Assign(value) => self.x = Some(value.clone()),
                Step::Print => {
                    self.output =
                        self.output.take().zip(self.x.as_ref()).map(|(a, x)| a + x + "\n");
                }
                Step::Break | Step::Continue => return Some(step),
                Step::If(yes, no) => {
                    let arm = if self.read() > 0 { yes } else { no };
                    if let Some(jump) = self.run(arm) {
                        return Some(jump);
                    }
                }
                Step::While(body) => {
                    while self.read() > 0 && !matches!(self.run(body), Some(Step::Break)) {}
                }
                Step::For(value, body) => {
                    for _ in 0..self.read() {
                        self.x = Some(value.clone());
                        if matches!(self.run(body), Some(Step::Break)) {
                            break;
                        }
                    }
                }
            }
        }
        None
    }
}

#[test]
fn no_read_sees_a_stale_value() {
    let mut retyping = 0;
    for seed in 0..12_000 {
        let mut random = Rng::with_seed(seed);
        let steps = random_block(&mut random, 3, false);
        let rules = format!("judge:\n{}", source(&steps, 1));
        if !rules.contains("print") || program(&rules).is_err() {
            continue;
        }
        let has_both = |list, number| rules.contains(list) && rules.contains(number);
        retyping += usize::from(has_both("in [[", "= 1") || has_both("= [", "in [1"));
        for _ in 0..4 {
            let (input, output) = (String::new(), Some(String::new()));
            let mut plain = Plain { random: random.fork(), x: None, input, output };
            plain.run(&steps);
            let printed = judged(&rules, plain.input.as_bytes()).ok();
            assert_eq!(printed, plain.output, "{rules}on the input {}", plain.input);
        }
    }
    assert!(retyping > 10, "{retyping}");
}

#[test]
fn a_name_may_change_type_in_each_round_of_a_loop() {
    let rules = "judge:\n x = 0\n for i in 1..2:\n  x = i; print(x)\n  for x in [[7]]: print(x)";
    assert_eq!(judged(rules, b"").unwrap(), "1\n[7]\n2\n[7]\n");
}

#[test]
fn an_assignment_that_may_not_run_does_not_start_a_name_afresh() {
    let rules =
        "judge:\n for i in 0..1:\n  if i == 0: x = [1]\n  print(x)\n  for x in [[[5]]]: pass";
    assert!(judged(rules, b"").unwrap_err().to_string().contains("another type"));
}
