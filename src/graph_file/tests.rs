use std::cell::RefCell;

use super::arrows::Arrows;
use super::{FileFormat, FileOptions, Input};
use crate::game::Budget;

/// Edges as `a>b` or `a>b:weight`, then lone nodes; and the warnings or the error.
fn read(format: FileFormat, options: &FileOptions, text: &str) -> (String, String) {
    let (budget, warnings) = (Budget::default(), RefCell::new(Vec::new()));
    let warn = |warning| warnings.borrow_mut().push(warning);
    let input = Input { name: "g", text, options, budget: &budget, warn: &warn };
    let Arrows { names, ends, weights, .. } = match super::read(&input, format) {
        Ok(arrows) => arrows,
        Err(error) => return ("error".into(), error.to_string()),
    };
    let edges = ends.iter().enumerate().map(|(index, &(from, to))| {
        let weight = weights.get(index).map(|weight| format!(":{weight}")).unwrap_or_default();
        format!("{}>{}{weight}", names[from as usize], names[to as usize])
    });
    let lone =
        (0..).zip(&names).filter(|(node, _)| ends.iter().all(|it| it.0 != *node && it.1 != *node));
    let all: Vec<_> = edges.chain(lone.map(|(_, name)| name.clone())).collect();
    (all.join(" "), warnings.take().join("\n"))
}

fn assert_read(format: FileFormat, cases: &[(&str, &str, &str)]) {
    assert_read_with(format, &FileOptions::default(), cases);
}

fn assert_read_with(format: FileFormat, options: &FileOptions, cases: &[(&str, &str, &str)]) {
    for &(text, edges, message) in cases {
        let (found, said) = read(format, options, text);
        assert_eq!(found, edges, "{text:?} gave {said}");
        assert!(
            said.contains(message) && said.is_empty() == message.is_empty(),
            "{text:?}: {said}"
        );
    }
}

#[test]
fn edge_lists_as_people_write_them() {
    let cases = [
        ("1 2\n2\t3\n\n  3   1  \n", "1>2 2>3 3>1"),
        ("1\t2\n2 3\n3\t1", "1>2 2>3 3>1"),
        ("a,b\rb,c\r", "a>b b>c"),
        ("# comment, with a comma\na -> b\n\"b\" \"c d\" # why\n", "a>b b>c d"),
        ("#1,#2\n#2,#3\n", "#1>#2 #2>#3"),
        ("New York,Los Angeles\nLos Angeles,Reno\n", "New York>Los Angeles Los Angeles>Reno"),
        ("\"a,1\", \"b\"\r\nb,\"c\"\"\"\r\n", "a,1>b b>c\""),
        ("sep=;\r\nFrom;To\r\na,1;b\r\n", "a,1>b"),
        ("My graph;;\n;;\nFrom;To;Length\na;b;2,0\n;;\nb;c;5\n", "a>b:2 b>c:5"),
        ("\"#c\",a\na,b\n", "#c>a a>b"),
        ("a,b\n# size,\"5\nb,c\n", "a>b b>c"),
        ("To,From\na,b\n", "b>a"),
        (",source,target\n0,a,b\n1,b,c\n", "a>b b>c"),
        ("Source,Target,Type,Id,Weight\na,b,Directed,0,4\n", "a>b:4"),
        ("from,to,note\na,b,fine\nfrom,to,note\nb,c,\n", "a>b b>c"),
        ("u v\n1 2\n", "1>2"),
        ("von;nach;Kosten\na;b;3\n", "a>b:3"),
        (",,a,b\n,,b,c\n", "a>b b>c"),
        ("007 7\n", "007>7"),
        ("a,b,1.2E+03\n", "a>b:1200"),
        ("start,end\n", "start>end"),
        ("1， 2\n2， 3\n3,4\n", "1>2 2>3 3>4"),
        ("New York；\"Las Vegas\"；3\n", "New York>Las Vegas:3"),
        ("A,B,Weight\nA,B,3\nB,C,4\n", "A>B:3 B>C:4"),
        ("u,v,w\ns,u,1\nu,v,2\n", "s>u:1 u>v:2"),
    ];
    assert_read(FileFormat::Edges, &cases.map(|(text, edges)| (text, edges, "")));
}

#[test]
fn doubtful_edge_lists_say_why() {
    assert_read(
        FileFormat::Edges,
        &[
            ("3 2\n1 2\n2 3\n", "3>2 1>2 2>3", "--counted"),
            ("3 2\n1 2 5\n2 3 6\n", "1>2:5 2>3:6", "--counted"),
            ("von,nach\na,b\n", "von>nach a>b", "g:1:1: this row is read as an edge"),
            ("Title\na,b\nb,c\n", "a>b b>c", "g:1:1: this row does not look like an edge"),
            ("a,b\r\nb,a\r\nc,\r\n", "a>b b>a c", "g:3:1: a row with one name"),
            ("a,b,1\nb,c\n", "error", "g:2:1: this edge has no weight"),
            ("a,b\nb,c\nc,d,1\n", "error", "g:3:1: this row has 3 cells"),
            ("a,b,1\nb,c,-1\n", "error", "g:2:1: the weight `-1`"),
            ("a;b;1\nb;c;3,000\n", "error", "the weight `3,000`"),
            ("0,1,1,0\n1,0,0,1\n", "error", "g:1:1: this row has 4 cells"),
            ("a,b\nb,\"c\nc,d\n", "error", "g:2:1: a quote opens"),
            ("a\nb\n", "error", "no row has two columns"),
        ],
    );
}

#[test]
fn counted_lists() {
    assert_read_with(
        FileFormat::Edges,
        &FileOptions { counted: true, ..FileOptions::default() },
        &[
            ("4 2\n1 2\n2 3\n", "1>2 2>3 4", ""),
            ("3 1\n0 1 9\n", "0>1:9 2", ""),
            ("2 0\n", "1 2", ""),
            ("3 1 2\n1 2 5\n", "1>2:5 3", "give node=2"),
            ("3 2\n1 2\n", "error", "promises 2 edges, and 1 follow"),
            ("3 1\n1 4\n", "error", "g:2:1: `4` is not"),
            ("3 2\n0 1\n2 3\n", "error", "g:3:1: there is a node 0"),
            ("a b\n", "error", "the numbers of nodes and edges"),
        ],
    );
}

#[test]
fn dot_files() {
    let deep = format!("digraph {}", "{".repeat(100_000));
    assert_read(
        FileFormat::Dot,
        &[
            ("strict DiGraph G { a -> b -> c; d }", "a>b b>c d", ""),
            ("graph { a -- b }", "a>b b>a", ""),
            ("digraph { {a b} -> subgraph s { c -> d } }", "c>d a>c a>d b>c b>d", ""),
            ("digraph { subgraph s { a } b -> subgraph s { c } }", "b>a b>c", ""),
            ("digraph{subgraph p{subgraph s{a}} subgraph q{subgraph s{b}->c}}", "b>c a", ""),
            ("digraph{subgraph p{subgraph s{a}} subgraph p{subgraph s{b}->c}}", "a>c b>c", ""),
            ("digraph{{subgraph s{a}} subgraph s{b}->c}", "b>c a", ""),
            ("digraph { a, b -> c:p:n [x=1, y=\"]\"; z][w=<<b>1</b>>] }", "a>c b>c", ""),
            ("#x\ndigraph { /* a */ rankdir=LR; node [a=b] -1->2.5 // c\n }", "-1>2.5", ""),
            ("digraph { \"a\\\"\" + \"b\" -> Zürich }", "a\"b>Zürich", ""),
            ("digraph { a -> b [dir=both] }", "a>b", "g:1:19: `dir` is ignored"),
            ("digraph {\n a -- b }", "error", "g:2:4: expected `->`"),
            ("digraph { a-1 -> b }", "error", "g:1:12: DOT has no `-`"),
            ("digraph { a -> }", "error", "expected a node"),
            ("digraph { \"a }", "error", "never closed"),
            ("digraph { a } digraph { b }", "error", "the end of the file"),
            (&deep, "error", "nested more than"),
        ],
    );
}

#[test]
fn no_edge_is_lost_or_weighted_without_a_word() {
    let cases = [
        ("1,2,5O\n2,3,4\n3,1,7\n", "error", "g:1:1: the weight `5O`"),
        ("a,b\nb,c\nhead,tail\nx,y\n", "a>b b>c head>tail x>y", ""),
        ("a,b\nfrom,to\nx,y\n", "x>y", "g:1:1: this row is passed over"),
        ("from,to,id\na,b,1\n", "a>b:1", "`id` is read as weights"),
    ];
    assert_read(FileFormat::Edges, &cases);
}

#[test]
fn what_other_programs_write() {
    let cases = [
        // pandas
        (",u,v\n0,1,2\n1,2,3\n", "1>2 2>3", ""),
        (",0,1\n5,a,b\n9,b,c\n", "a>b b>c", ""),
        (",Unnamed: 0,u,v,weight\n0,0,1,2,7\n", "1>2:7", ""),
        ("index,u,v\n0,1,2\n1,2,3\n", "1>2 2>3", ""),
        ("source,target\n1,2.0\n2,3.0\n", "1>2 2>3", ""),
        ("1.0,2.0\n2.0,3.0\n", "1.0>2.0 2.0>3.0", ""),
        ("2,2.0\n2.0,2.1\n", "2>2.0 2.0>2.1", "`2` and `2.0` are read as two nodes"),
        (",a,b\na,0,1\nb,0,0\n", "error", "--columns"),
        ("id,u,v\n1,5,6\n2,6,7\n", "error", "--columns"),
        // R
        ("\"\",\"u\",\"v\"\n\"1\",1,2\n\"2\",2,3\n", "1>2 2>3", ""),
        ("\"u\" \"v\"\n\"1\" 5 6\n\"2\" 6 7\n", "5>6 6>7", ""),
        ("\"from\" \"to\" \"cost\"\n\"1\" \"a\" \"b\" 6\n", "a>b:6", ""),
        ("from to\n1 5 6\n2 6 7\n", "error", "--columns 2,3"),
        // networkx
        ("3 2 {}\n2 1 {'colour': 'red', 'k': 1}\n", "3>2 2>1", ""),
        ("a b {'k': 1, 'weight': 3.0}\nb c {'weight': np.int64(4)}\n", "a>b:3 b>c:4", ""),
        ("a,b,{'weight': 3}\r\nb,c,{}\r\n", "error", "g:2:1: this edge has no weight"),
        ("{1} {}\n{2} {}\n", "{1}>{} {2}>{}", ""),
        // Gephi
        ("Source,Target,Type,Weight\na,b,Undirected,2\nb,c,Directed,3\n", "a>b:2 b>a:2 b>c:3", ""),
    ];
    assert_read(FileFormat::Edges, &cases);
}

#[test]
fn names_that_look_like_headers_or_comments() {
    let cases = [
        ("source,target\nsource,a\na,target\n", "source>a a>target", "read as a header"),
        ("head,tail\ntail,x\n", "error", "--columns 1,2 if it is an edge"),
        ("head,tail,3\ntail,x,4\n", "head>tail:3 tail>x:4", ""),
        ("#go,#rust\n#rust,c\n", "#go>#rust #rust>c", ""),
        ("a,#b\n#b,a\n", "a>#b #b>a", ""),
        ("#from,to\na,b\nb,c\n", "a>b b>c", ""),
        ("1,2\n#2,1\n2,3\n", "1>2 2>3", ""),
        ("#x,a\na,b\n", "error", "--format csv"),
    ];
    assert_read(FileFormat::Edges, &cases);
    for (format, edges) in [(FileFormat::Edges, "a>b b>c"), (FileFormat::Csv, "#x>a a>b b>c")] {
        let options = FileOptions { format: Some(format), ..FileOptions::default() };
        assert_eq!(read(format, &options, "#x,a\na,b\nb,c\n").0, edges);
    }
}

#[test]
fn flags_settle_what_a_file_leaves_open() {
    for (columns, text, edges, message) in [
        ("1,2", "head,tail\ntail,x\n", "head>tail tail>x", ""),
        ("tail,head", "head,tail\ntail,x\n", "x>tail", ""),
        ("2,3", "from to\n1 5 6\n2 6 7\n", "5>6 6>7", ""),
        ("1,2,3", "from to\n1 5 6\n2 6 7\n", "1>5:6 2>6:7", ""),
        ("1,2", "a,b,0.5\nb,c,x\n", "a>b b>c", ""),
        ("von,nach,km", "Wege\nKm;Von;Nach\n3;a;b\n", "a>b:3", ""),
        ("u,w", "u,v\na,b\n", "error", "no header has the columns `u`, `w`"),
        ("1,3", "a,b\n", "error", "no column 3"),
        ("2,2", "a,b\n", "error", "twice"),
    ] {
        let columns = columns.split(',').map(String::from).collect();
        let options = FileOptions { columns, ..FileOptions::default() };
        assert_read_with(FileFormat::Edges, &options, &[(text, edges, message)]);
    }
    let both_ways = FileOptions { undirected: true, ..FileOptions::default() };
    assert_read_with(FileFormat::Edges, &both_ways, &[("1,2,5\n", "1>2:5 2>1:5", "")]);
    assert_read_with(FileFormat::Dot, &both_ways, &[("digraph { a -> b }", "a>b b>a", "")]);
}
