//! `NAME=@FILE.g6`: graphs in McKay's graph6 format, one on each line.

use std::path::Path;
use std::sync::Arc;

use super::files::read_text;
use crate::game::{Budget, Error, ErrorKind, Result};
use crate::lang::{List, Program, Setting, Setup, Value};
use crate::text::shortened;

const HEADER: &str = ">>graph6<<";

type Rows = Vec<Vec<i64>>;

/// How a param holds a graph.
#[derive(Clone, Copy)]
enum Shape {
    Edges,
    Neighbours,
    Matrix,
}

impl Shape {
    fn suits(self, rows: &Rows) -> bool {
        let is_distinct =
            |row: &[i64]| row.iter().enumerate().all(|(at, it)| !row[..at].contains(it));
        let count = rows.len() as i64;
        let suits_row = |(at, row): (usize, &Vec<i64>)| match self {
            Self::Edges => row.len() == 2 && is_distinct(row) && !rows[..at].contains(row),
            Self::Neighbours => {
                is_distinct(row)
                    && row.iter().all(|&it| it != at as i64 && (0..count).contains(&it))
            }
            Self::Matrix => {
                row.len() == rows.len() && row[at] == 0 && row.iter().all(|it| (0..2).contains(it))
            }
        };
        rows.iter().enumerate().all(suits_row)
    }

    fn rows(self, count: usize, edges: Vec<[usize; 2]>) -> Rows {
        let mut rows = match self {
            Self::Edges => {
                return edges.into_iter().map(|it| it.map(|end| end as i64).into()).collect();
            }
            Self::Neighbours => vec![Vec::new(); count],
            Self::Matrix => vec![vec![0; count]; count],
        };
        for [a, b] in edges.into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
            match self {
                Self::Matrix => rows[a][b] = 1,
                _ => rows[a].push(b as i64),
            }
        }
        rows
    }
}

pub(super) fn is_graph6(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| ["g6", "graph6"].iter().any(|own| it.eq_ignore_ascii_case(own)))
}

/// The graph, in the shape of the param's default; or a sweep, if there are several. Says which.
pub(super) fn read(
    path: &Path,
    program: &Program,
    setting: Setting,
    budget: &Budget,
) -> Result<(Value, bool)> {
    let (shape, text) =
        (shape(program, setting, budget)?, read_text(path, program.encoding, budget)?);
    let mut graphs = Vec::new();
    for (line, number) in text.lines().flat_map(|line| line.split('\r')).zip(1..) {
        budget.poll()?;
        let code = line.trim().trim_start_matches(HEADER);
        if code.is_empty() {
            continue;
        }
        // A character holds six pairs of vertices, each of which may be a list.
        budget.admit(1024 * code.len() as u64)?;
        let (count, edges) = decoded(code).ok_or_else(|| {
            let message = format!(
                "{}:{number}: `{}` is not a graph in graph6",
                path.display(),
                shortened(code)
            );
            Error::new(ErrorKind::Input, message).help("nauty's `copyg -g` converts sparse6")
        })?;
        let rows = shape.rows(count, edges).into_iter().map(|row| List::from_ints(row).into());
        graphs.push(Value::from(List::from_values(rows.collect())));
    }
    match &graphs[..] {
        [] => Err(Error::new(ErrorKind::Input, format!("`{}` holds no graph", path.display()))),
        [only] => Ok((only.clone(), false)),
        _ => Ok((List::from_values(graphs).into(), true)),
    }
}

fn shape(program: &Program, setting: Setting, budget: &Budget) -> Result<Shape> {
    let rows = |value: &Value| -> Option<Rows> {
        let row = |row: Value| row.as_list()?.iter().map(|it| it.as_i64()).collect();
        value.as_list()?.iter().take(1 << 12).map(row).collect()
    };
    let default = match setting {
        Setting::Param(index) if program.params[index].sort.is_plain() => {
            rows(&Setup::for_sweeps(Arc::new(program.clone()), &[], budget)?.params[index])
        }
        _ => None,
    };
    let shapes = [Shape::Edges, Shape::Neighbours, Shape::Matrix].into_iter();
    match shapes
        .filter(|shape| default.as_ref().is_some_and(|it| shape.suits(it)))
        .collect::<Vec<_>>()[..]
    {
        [only] => Ok(only),
        _ => {
            let name = program.setting_name(setting);
            let message =
                format!("`{name}` is not a param whose default shows how it holds a graph");
            Err(Error::new(ErrorKind::Input, message).help(
                "let it be edges, as [(0, 1), (1, 2)]; neighbours, as [[1], [0, 2], [1]]; or a matrix",
            ))
        }
    }
}

/// The number of vertices, and the edges.
fn decoded(code: &str) -> Option<(usize, Vec<[usize; 2]>)> {
    let digit = |byte: u8| byte.checked_sub(63).filter(|&it| it < 64).map(usize::from);
    let (count, bits) = match code.bytes().map(digit).collect::<Option<Vec<_>>>()?.split_first()? {
        (63, [a @ ..63, b, c, bits @ ..]) => (a << 12 | b << 6 | c, bits.to_vec()),
        (&count @ ..63, bits) => (count, bits.to_vec()),
        _ => return None,
    };
    (bits.len() == (count * count.saturating_sub(1) / 2).div_ceil(6)).then_some(())?;
    let pairs = (1..count).flat_map(|b| (0..b).map(move |a| [a, b])).enumerate();
    Some((
        count,
        pairs.filter(|(at, _)| bits[at / 6] >> (5 - at % 6) & 1 == 1).map(|it| it.1).collect(),
    ))
}
