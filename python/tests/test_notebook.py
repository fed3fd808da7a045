"""The package inside IPython."""

import pytest
from IPython.core.interactiveshell import InteractiveShell

import mexer


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell.instance()
    shell.run_cell("%load_ext mexer").raise_error()
    return shell


def test_a_cell_defines_a_game(shell):
    shell.run_cell("%%mexer sticks\nstate n = 4\nmove take(t in 1..min(3, n)): n -= t\n")
    assert shell.run_cell("sticks.solve().outcome").result == "loss"
    assert shell.run_cell("%%mexer\nstate n = 4\nmove take: m -= 1\n").error_in_exec.line == 3


def test_users_text_stays_text(shell):
    attack = "<script>alert(1)</script>"
    game = mexer.parse(f'"""{attack}"""\nstate word = "a"\nmove m(w in [word]) if word: word = ""')
    for shown in [
        game,
        game.solve(word=attack),
        game.tabulate(word=[attack], best=True),
        game.check(win=lambda at: False, word=attack),
        mexer.from_moves(lambda _: []).solve(attack),
    ]:
        html = shell.display_formatter.format(shown)[0]["text/html"]
        assert "&lt;script&gt;" in html and "<script>" not in html


def test_plots_are_shown(shell):
    formats = shell.display_formatter.format
    assert "image/png" in formats(mexer.load("wythoff").plot(a=range(9), b=range(9)))[0]
    plot = mexer.load("domineering").plot("t.svg", rows=2, cols=3, thermograph=True)
    assert "Temperature 5/4" in formats(plot)[0]["image/svg+xml"]
