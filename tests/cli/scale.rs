//! Stages on disk and in several processes.

use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Child;
use std::time::Duration;

use serde_json::json;

use crate::support::Folder;

/// John Tromp counts 1,706,255 positions.
const LARGE: &str = "solve connect4 width=4 height=5 --no-symmetry --all --threads 1";

/// Its field has no bounds, so its keys must be widened on the way.
const GROWING: &str = "state n = 1\nstate left = 17\nscore n % 7 - 3 if left == 0\n\
                       move m(k in [0, 1]):\n    n = (n * n + k) % 1000003 + n // 2\n    left -= 1\n    gain k";
const CYCLING: &str = "state coins = 4\nstate at: 0..8 = 0\nstage -coins\nlose if coins == 0\n\
                       move walk(by in [1, 3]): at = (at + by) % 9\nmove take if at % 4 == 1: coins -= 1";

fn stages(folder: &Folder, scratch: &str) -> Vec<PathBuf> {
    let paths =
        folder.path().join(scratch).read_dir().into_iter().flatten().map(|it| it.unwrap().path());
    let mut stages: Vec<_> =
        paths.filter(|path| path.extension() == Some("stage".as_ref())).collect();
    stages.sort();
    stages
}

/// Starts a command, and waits until it has finished so many files.
fn under_way(folder: &Folder, command: &str, scratch: &str, files: usize) -> Child {
    let mut child = folder.command(&format!("{command} --scratch {scratch}")).spawn().unwrap();
    while stages(folder, scratch).len() < files {
        assert!(child.try_wait().unwrap().is_none(), "{command} ended early");
        std::thread::sleep(Duration::from_millis(1));
    }
    child
}

fn kill(mut child: Child) {
    child.kill().and_then(|()| child.wait()).unwrap();
}

/// Lists free ports in the file `hosts`.
fn hosts(folder: &Folder, count: usize) -> Vec<String> {
    let listeners: Vec<_> = (0..count).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).collect();
    let names: Vec<_> = listeners.iter().map(|it| it.local_addr().unwrap().to_string()).collect();
    folder.write("hosts", format!("# ranks\r\n{}\r\n\r\n", names.join("\r\n")));
    names
}

fn rank(folder: &Folder, command: &str, rank: usize) -> Child {
    folder.command(&format!("{command} --hosts hosts --rank {rank}")).spawn().unwrap()
}

#[test]
fn memory_disk_and_cluster_write_the_same_table() {
    let games = [
        (GROWING, "my.game"),
        ("", "connect4 width=4 height=4 --distance"),
        ("", "cram rows=3 cols=4 --grundy"),
    ];
    for (rules, game) in games {
        let folder = Folder::with_rules(rules);
        let command = |table| format!("solve {game} --json --line --save {table}");
        let wanted = folder.text(&command("memory.table"));
        folder.text(&format!("{} --scratch s", command("disk.table")));
        hosts(&folder, 3);
        let others = [1, 2]
            .map(|number| rank(&folder, &(command("cluster.table") + " --scratch s"), number));
        assert_eq!(
            folder.text(&format!("{} --hosts hosts --rank 0", command("cluster.table"))),
            wanted
        );
        for other in others.map(|other| other.wait_with_output().unwrap()) {
            assert!(
                other.status.success() && other.stdout.is_empty() && other.stderr.is_empty(),
                "{other:?}"
            );
        }
        let [memory, disk, cluster] = ["memory", "disk", "cluster"]
            .map(|name| std::fs::read(folder.path().join(format!("{name}.table"))).unwrap());
        assert!(memory == disk && memory == cluster, "{game}");
        assert!(stages(&folder, "s").is_empty());
    }
}

#[test]
fn a_run_carries_on_after_kills_and_damage() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(5));
    let mut wanted = folder.json(LARGE);
    assert_eq!(wanted["positions"], 1_706_255);
    for files in [random.usize(5..12), random.usize(14..20), random.usize(22..26)] {
        let child = under_way(&folder, LARGE, "s", files);
        std::thread::sleep(Duration::from_micros(random.u64(..3000)));
        kill(child);
    }
    for (index, path) in stages(&folder, "s").iter().enumerate().filter(|(index, _)| index % 3 == 0)
    {
        let mut bytes = std::fs::read(path).unwrap();
        let at = random.usize(..bytes.len());
        if index % 2 == 0 {
            bytes[at] ^= 1
        } else {
            bytes.truncate(at)
        }
        std::fs::write(path, bytes).unwrap();
    }
    folder.write("s/notes.stage", "not ours");
    folder.expect("solve connect4 width=4 height=3 --all --scratch s", json!({"resumed": false}));
    wanted["resumed"] = true.into();
    assert_eq!(folder.json(&format!("{LARGE} --scratch s")), wanted);
    assert_eq!(folder.path().join("s").read_dir().unwrap().count(), 1);
}

#[test]
#[cfg(unix)]
fn a_full_disk_loses_no_finished_stage() {
    let folder = Folder::new();
    let script = format!("trap '' XFSZ; ulimit -f 100; exec \"$0\" {LARGE} --scratch s");
    let ran = std::process::Command::new("sh")
        .args(["-c", &script, crate::support::PROGRAM])
        .current_dir(folder.path())
        .output()
        .unwrap();
    assert!(
        ran.status.code() == Some(2)
            && String::from_utf8_lossy(&ran.stderr).contains("scratch folder `s`"),
        "{ran:?}"
    );
    folder
        .expect(&format!("{LARGE} --scratch s"), json!({"positions": 1_706_255, "resumed": true}));
}

#[test]
fn stages_with_cycles_go_to_disk_too() {
    let folder = Folder::with_rules(CYCLING);
    let mut wanted = folder.json("solve my.game --all --distance --method retrograde");
    wanted["resumed"] = false.into();
    assert_eq!(folder.json("solve my.game --all --distance --scratch s"), wanted);
    assert!(
        folder
            .run("solve my.game --all --scratch s --explain")
            .stderr
            .contains("declared stage at a time")
    );
}

#[test]
fn two_runs_cannot_share_a_folder() {
    let folder = Folder::new();
    let first = under_way(&folder, "solve connect4 width=7 height=6 --all --timeout 60", "s", 1);
    folder.expect_failure("solve tictactoe --all --scratch s", 2, &["another run is using it"]);
    kill(first);
}

#[test]
fn trouble_with_a_peer_names_it() {
    let folder = Folder::new();
    let names = hosts(&folder, 2);
    folder.expect_failure("solve tictactoe --hosts hosts --rank 0 --timeout 0.3", 3, &[&names[1]]);
    folder.expect_failure("solve tictactoe --hosts hosts --rank 2", 2, &["no rank 2"]);

    let other = rank(&folder, "solve tictactoe --misere", 1);
    folder.expect_failure("solve tictactoe --hosts hosts --rank 0", 2, &[&names[1], "other rules"]);
    assert_eq!(other.wait_with_output().unwrap().status.code(), Some(2));

    let lead = rank(&folder, &format!("{LARGE} --scratch zero"), 0);
    kill(under_way(&folder, &format!("{LARGE} --hosts hosts --rank 1"), "one", 10));
    let ran = lead.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&ran.stderr);
    assert!(
        ran.status.code() == Some(2) && said.contains(&names[1]) && !said.contains("panicked"),
        "{ran:?}"
    );

    let other = rank(&folder, &format!("{LARGE} --scratch one"), 1);
    let wanted = json!({"positions": 1_706_255, "resumed": true});
    folder.expect(&format!("{LARGE} --scratch zero --hosts hosts --rank 0"), wanted);
    assert!(other.wait_with_output().unwrap().status.success());
}

#[test]
fn a_stray_connection_is_not_taken_for_a_rank() {
    let (folder, command) = (Folder::new(), "solve tictactoe --all --json");
    let names = hosts(&folder, 2);
    let lead = rank(&folder, command, 0);
    let connect = || std::net::TcpStream::connect(&names[0]).ok();
    // Waiting ten seconds for each would use up the minute in which the ranks must meet.
    let strays: Vec<_> = std::iter::repeat_with(connect).flatten().take(8).collect();
    assert!(rank(&folder, command, 1).wait().unwrap().success());
    let answer: serde_json::Value =
        serde_json::from_slice(&lead.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(answer["positions"], 765);
    drop(strays);
}
