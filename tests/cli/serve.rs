//! The explorer's server, without a browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use serde_json::{Value, json};

use crate::support::Folder;

struct Server {
    process: Child,
    host: String,
}

impl Server {
    fn start(folder: &Folder, arguments: &str) -> Self {
        let mut process =
            folder.command(&format!("serve {arguments} --port 0 --json")).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = serde_json::from_str::<Value>(&line).unwrap()["url"].clone();
        Self {
            process,
            host: url.as_str().unwrap()["http://".len()..].trim_end_matches('/').into(),
        }
    }

    fn post(&self, headers: &str, body: &str) -> String {
        let (mut stream, length) = (TcpStream::connect(&self.host).unwrap(), body.len());
        let head = format!(
            "POST /ask HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {length}"
        );
        // A refusal may come, and the link close, before all is sent.
        _ = stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes());
        let mut response = String::new();
        _ = stream.read_to_string(&mut response);
        response
    }

    fn ask(&self, question: Value) -> Value {
        let response = self.post(&format!("Host: {}", self.host), &question.to_string());
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
fn other_sites_are_refused() {
    let folder = Folder::new();
    let server = Server::start(&folder, "nim");
    let (own, game) = (format!("Host: {}", server.host), r#"{"ask":"game"}"#);
    assert!(server.host.starts_with("127.0.0.1:"));
    assert!(server.post(&own, game).starts_with("HTTP/1.1 200"));
    assert!(server.post("Host: other.example", game).starts_with("HTTP/1.1 403"));
    assert!(
        server
            .post(&format!("{own}\r\nOrigin: http://other.example"), game)
            .starts_with("HTTP/1.1 403")
    );
    assert!(server.post(&own, &" ".repeat((1 << 20) + 1)).starts_with("HTTP/1.1 413"));
}

#[test]
fn the_page_reads_no_files() {
    let folder = Folder::with_rules("state n = 7\nmove take if n: n -= 1");
    folder.write("numbers.txt", "5");
    let server = Server::start(&folder, "my.game");
    let message = |question| server.ask(question)["errors"][0]["message"].to_string();
    assert!(
        message(json!({"ask": "position", "rules": "include \"my.game\""}))
            .contains("no file or bundled")
    );
    assert!(
        message(json!({"ask": "position", "settings": ["n=@numbers.txt"]}))
            .contains("cannot read files")
    );
    assert_eq!(
        server.ask(json!({"ask": "values", "rules": "include \"nim\""}))["errors"],
        Value::Null
    );
}

#[test]
fn a_solve_has_a_time_cap() {
    let folder = Folder::new();
    let server = Server::start(&folder, "connect4 --timeout 0.5");
    let slow = server.ask(json!({"ask": "values", "settings": ["width=8", "height=7"]}));
    assert!(slow["errors"][0]["message"].to_string().contains("time limit"), "{slow}");
    assert_eq!(server.ask(json!({"ask": "game"}))["name"], "connect4");
}

#[test]
fn a_move_that_only_goes_round_is_not_marked_best() {
    let stars = |rules: &str| {
        let folder = Folder::with_rules(rules);
        let values =
            Server::start(&folder, "my.game").ask(json!({"ask": "values", "detail": "moves"}));
        let moves = values["moves"].as_array().unwrap().iter();
        moves.map(|it| it["is_best"].as_bool().unwrap()).collect::<Vec<_>>()
    };
    let moves = "players 1\nstate n = 1\nmove wait: pass\nmove down: n -= 1";
    assert_eq!(stars(&format!("{moves}\nwin if n == 0")), [false, true]);
    assert_eq!(stars(&format!("{moves}; cost 5\nend if n == 0")), [false, true]);
    let many = stars("state n = 500\nmove take(t in 1..min(n, 200)): n -= t");
    assert_eq!(many.iter().position(|&is_best| is_best), Some(500 % 201 - 1));
}

#[test]
fn every_move_of_a_bundled_game_can_be_clicked() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(8));
    let server = Server::start(&folder, "");
    for game in server.ask(json!({"ask": "game"}))["gallery"].as_array().unwrap() {
        let (rules, mut played) = (format!("include {}", game["name"]), Vec::new());
        for _ in 0..12 {
            let position = server.ask(json!({"ask": "position", "rules": rules, "moves": played}));
            assert_eq!(
                (&position["errors"], &position["flaw"]),
                (&Value::Null, &Value::Null),
                "{rules}"
            );
            let is_drawn = |name: &Value| {
                let is_in = |scene: &Value| {
                    scene["shapes"].as_array().unwrap().iter().any(|shape| {
                        let own = format!(
                            "{}{}",
                            scene["prefix"].as_str().unwrap(),
                            shape["name"].as_str().unwrap()
                        );
                        let name = name.as_str().unwrap();
                        name == own || shape["kind"] == "counters" && name.starts_with(&(own + ","))
                    })
                };
                position["scenes"].as_array().unwrap().iter().any(is_in)
            };
            let (moves, mut runs) =
                (position["moves"].as_array().unwrap(), std::collections::HashMap::new());
            for step in moves {
                let clicks = step["clicks"].as_array().unwrap();
                assert!(
                    !clicks.is_empty() || step["text"] == "wait" || step["text"] == "begin",
                    "{rules}: {step}"
                );
                for run in clicks.iter().filter(|run| **run != json!([])) {
                    assert!(run.as_array().unwrap().iter().all(is_drawn), "{rules}: {step}");
                    assert_eq!(*runs.entry(run.to_string()).or_insert(step), step, "{rules}");
                }
            }
            let Some(step) = random.choice(moves) else { break };
            played = position["played"].as_array().unwrap().clone();
            played.push(step["text"].clone());
        }
    }
}

#[test]
fn a_mistake_in_a_view_spoils_nothing_else() {
    let folder = Folder::new();
    let server = Server::start(&folder, "");
    let with = |view: &str| {
        server.ask(json!({"ask": "position", "rules": format!("state n = 3\nmove m(t in 1..n): n -= t\n{view}")}))
    };
    let flawed = with("view: node(0, colour='pink')");
    assert_eq!(flawed["flaw"]["message"], "`pink` is not a colour");
    assert_eq!(flawed["moves"].as_array().unwrap().len(), 3);
    assert_eq!(
        with("view:\n    for i in 0..10**18: node(i)")["scenes"][0]["texts"][0]["text"],
        "3"
    );
    for (view, message) in [
        ("clicks m: [0]", "`m` takes 1 argument"),
        ("clicks m(t): t", "a list of the names to click"),
        ("view: print(n)", "`view` cannot print"),
        ("view: square(0, 'a', 1)", "integer"),
    ] {
        assert!(
            with(view)["errors"][0]["message"].to_string().contains(message),
            "{view}: {}",
            with(view)
        );
    }
}
