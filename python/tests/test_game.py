"""Questions about rule files, against the command and against known values."""

import json
import math
import subprocess
import sys
import urllib.request
from fractions import Fraction
from pathlib import Path

import numpy
import pytest

import mexer

STICKS = "state pile = 9\nmove take(t in [1, 3, 4]) if t <= pile: pile -= t"
COMMAND = [sys.executable, "-m", "mexer"]


def command(*words):
    ran = subprocess.run([*COMMAND, *words, "--json"], capture_output=True, check=True)
    return json.loads(ran.stdout)


@pytest.mark.parametrize(
    ("game", "keywords", "words"),
    [
        ("takeaway", {"k": 3, "pile": 10**18}, ["k=3", "pile=10**18"]),
        ("nim", {"piles": (3, 5, 7), "moves": True}, ["piles=3,5,7", "--moves"]),
        ("nim", {"piles": [1, 1], "misere": True}, ["piles=1,1", "--misere"]),
        ("tictactoe", {"after": [4, 1], "line": True}, ["--after", "4 1", "--line"]),
        ("tictactoe", {"all": True, "symmetry": False}, ["--all", "--no-symmetry"]),
        ("kayles", {"sum": {"pins": [5, 7]}}, ["--sum", "pins=5,7"]),
        ("kayles", {"plus": [{"pins": 3}], "grundy": True}, ["--plus", "pins=3", "--grundy"]),
        ("clobber", {"board": ["xox", "ox."], "value": True}, ["board=xox|ox.", "--value"]),
        ("schwenk", {"f(q)": "3 * q", "pile": 30}, ["f(q)=3 * q", "pile=30"]),
        ("bridge", {"times": numpy.array([1, 2, 5, 10])}, ["times=1,2,5,10"]),
    ],
)
def test_answers_are_the_commands(game, keywords, words):
    assert mexer.load(game).solve(**keywords).to_dict() == command("solve", game, *words)


@pytest.mark.parametrize(
    ("start", "given", "seen"),
    [
        ("0", -(10**3000), -(10**3000)),
        ("0", numpy.int8(-3), -3),
        ("0", True, 1),
        ("[0]", range(5, 0, -2), [5, 3, 1]),
        ("[0]", (7,), [7]),
        ("[0]", [], []),
        ("[[0]]", numpy.eye(2, dtype=int), [[1, 0], [0, 1]]),
        ("''", 'a"b\\n\n{é}', 'a"b\\n\n{é}'),
        ("''", "@file", "@file"),
        ("{0}", {3, 1}, [1, 3]),
        ("{0}", set(), []),
        ("{'a': 0}", {"b": 2}, {"b": 2}),
        ("(0, 'a')", (1, "b"), [1, "b"]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_arrive_as_they_are(start, given, seen):
    game = mexer.parse(f"param value = {start}\nstate n = 0\nmove m if n: n = 0")
    assert game.solve({"value": given}).params == {"value": seen}


def test_a_repeated_question_minds_its_params_and_flags():
    game = mexer.load("takeaway", k=2, engine=True)
    for _ in range(2):
        assert [game.solve(pile=8, k=k).outcome for k in (2, 4)] == ["loss", "win"]
        assert game.solve(pile=9, best=False).best_move is None
        assert game.solve(pile=9).best_move == "take(1)"
        assert game.solve(pile=9, distance=True).distance == 7


def test_a_function_is_checked():
    game = mexer.parse(STICKS)
    assert game.check(win=lambda at: at.pile % 7 not in (0, 2), pile=range(100))
    assert game.check(grundy=lambda at: [0, 1, 0, 1, 2, 3, 2][at.pile % 7], pile=50)
    wrong = game.check(win=lambda at: at.pile % 7 != 0, pile=99).counterexample
    assert (wrong.position, wrong.claimed, wrong.actual) == ({"pile": 2}, "win", "loss")
    assert not game.check(win=lambda at: None).holds
    assert not game.check(claim="win = pile > 0")

    def opening_wins(at):
        return at.pile & at.pile - 1 != 0 if at.pile and at.cap == at.pile - 1 else None

    checked = mexer.load("takeaway").check(win=opening_wins, k=[1, 2], pile=range(1, 40))
    assert checked.counterexample.params == {"k": 2}
    assert checked.counterexample.position == {"pile": 3, "cap": 2}


def test_guess_prove_period_and_judge():
    game = mexer.parse(STICKS)
    guess = game.guess(pile=range(100))[0]
    assert guess.proved and mexer.parse(f"{STICKS}\n{guess.theory}").prove()[0].unbounded
    assert game.prove(claim="win = pile % 7 != 0").counterexample.position == {"pile": 2}
    # Guy and Smith's period of Kayles.
    assert (mexer.load("octal:0.77").period().period, game.period().period) == (12, 7)
    assert mexer.load("takeaway").judge("1\n32 2") == "Case 1: 3\n"


def test_tables_and_graph_files(tmp_path, monkeypatch):
    saved = mexer.load("nim").save(Path("nim.table"), piles=[3, 5, 7])
    table = mexer.load("nim.table")
    assert (table.solve(piles=[1, 2, 3]).source, table.verify()) == ("table", saved.positions)
    Path("g.csv").write_text("from,to\nNew York,b\nb,c\n")
    graph = mexer.load("g.csv")
    monkeypatch.chdir(tmp_path.parent)
    assert graph.solve(node="New York").outcome == "loss"
    assert graph.solve(node="New York", misere=True).outcome == "win"


def test_sweeps_as_rows_arrays_and_frames():
    sweep = mexer.load("wythoff").tabulate(a=range(4), b=range(0, 6, 2), grundy=True, best=True)
    rows = command("tabulate", "wythoff", "a=0..3", "b=0,2,4", "--grundy", "--best")["rows"]
    assert [row.to_dict() for row in sweep] == rows
    assert numpy.asarray(sweep).tolist() == [[0, 2, 4], [1, 0, 5], [2, 1, 3], [3, 5, 2]]
    assert sweep.to_numpy("outcome")[1].tolist() == [1, -1, 1]
    frame = sweep.to_pandas()
    assert frame[frame.outcome == "loss"][["a", "b"]].values.tolist() == [[0, 0], [1, 2]]

    lists = mexer.load("nim").tabulate(piles=mexer.Expression("lists(0..1, 2)"), only="loss")
    assert lists.to_pandas().piles.tolist() == [[0, 0], [1, 1]]
    draws = mexer.load("tictactoe").tabulate(distance=True)
    assert draws[-1].distance is None and draws.to_pandas().distance.isna().all()
    stuck = mexer.parse("players 1\nstate n = 0\nend if n == 0\nmove m if n > 1: n -= 2; cost 3")
    assert stuck.tabulate(n=range(3)).to_numpy().tolist() == [0, math.inf, 3]
    assert stuck.solve(n=1).cost == stuck.tabulate(n=[1])[0].cost == math.inf
    values = mexer.load("domineering").tabulate(rows=2, cols=[2, 3], value=True)
    assert values.to_pandas().value.tolist() == ["+-1", "{2|-1/2}"]
    assert len(mexer.parse(STICKS).tabulate(pile=range(0)).to_pandas()) == 0


def test_the_package_needs_neither_numpy_nor_pandas():
    script = "import sys, mexer; list(mexer.load('kayles').tabulate(pins=range(9)));"
    subprocess.run([sys.executable, "-c", script + "assert 'numpy' not in sys.modules"], check=True)


def test_the_command_fails_and_serves():
    assert subprocess.run([*COMMAND, "solve", "nowhere"], capture_output=True).returncode == 2
    words = [*COMMAND, "serve", "nim", "--port", "0", "--json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            headers = {"Content-Type": "application/json", "Origin": url.rstrip("/")}
            request = urllib.request.Request(f"{url}ask", b'{"ask": "game"}', headers)
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"piles" in opener.open(request).read()
        finally:
            server.kill()


def test_a_setting_may_have_the_name_of_a_flag():
    rules = "param moves = [1]\nparam columns = 1\nstate steps = 2 * columns\n"
    rules += "move take(t in moves) if t <= steps: steps -= t"
    game = mexer.parse(rules, columns=3)
    assert game.solve().position == {"steps": 6}
    answer = game.solve(moves=[1, 2], steps=4)
    assert (answer.position, answer.best_move) == ({"steps": 4}, "take(1)")
    assert len(game.solve(moves=True).moves) == 1
    assert [row.outcome for row in game.tabulate(steps=range(2))] == ["loss", "win"]
    assert mexer.parse(rules, steps=5).solve().outcome == "win"


def test_a_game_of_chance_gives_floats_fractions_and_residues():
    pig = mexer.load("pig", goal=10)
    answer = pig.solve(exact=True, mod=998244353)
    assert (answer.fraction, answer.residue) == (Fraction(7776, 10961), 584957895)
    assert answer.bounds[0] <= answer.expected <= answer.bounds[1] < answer.bounds[0] + 1e-9
    rows = pig.tabulate(turn=range(2), exact=True)
    assert rows[0].fraction == answer.fraction
    assert rows.to_numpy()[0] == rows[0].expected == answer.expected


def test_what_researchers_ask():
    game = mexer.parse("param top = 3\nstate n = 9\nmove take(t in 1..min(top, n)): n -= t")
    assert game.prove(claim="grundy = n % (top + 1)", for_all="top")
    assert mexer.load("nim").solve(piles=[1], plus=["*3", {"piles": [2]}]).outcome == "loss"
    assert mexer.value("{3|1}", cool=1).value == "2*"
    loop = mexer.parse("state n = 1\nmove stay if n: pass\nmove go if n: n = 0")
    assert (loop.solve(grundy=True).grundy, loop.solve(grundy=True).exits) == (float("inf"), [0])
    assert loop.tabulate(n=range(2), grundy=True).to_numpy().tolist() == [0, -1]
