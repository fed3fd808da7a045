"""Games as functions and graphs, against a plain retrograde analysis."""

import random

import networkx
import pytest

import mexer


def outcomes(moves):
    """The outcome and the distance of each position that is not a draw."""
    known = {}
    for distance in range(len(moves) + 1):
        before = dict(known)
        for node, children in moves.items():
            values = [before.get(child, ("draw",))[0] for child in children]
            if "loss" in values or all(value == "win" for value in values):
                known.setdefault(node, ("win" if "loss" in values else "loss", distance))
    return known


@pytest.mark.parametrize("seed", range(20))
def test_random_graphs(seed):
    chance = random.Random(seed)
    nodes = [(n, "a") if n % 2 else frozenset([n]) for n in range(30)]
    moves = {node: chance.sample(nodes, chance.randrange(4)) for node in nodes}
    known = outcomes(moves)
    for game in [mexer.from_moves(moves.get), mexer.from_graph(networkx.DiGraph(moves))]:
        for node in nodes:
            answer = game.solve(node, distance=True)
            assert (answer.outcome, answer.distance) == known.get(node, ("draw", None))
            if answer.outcome == "win":
                assert answer.best_move in moves[node] and known[answer.best_move][0] == "loss"


def test_grundy_misere_and_undirected():
    def take(pile):
        yield from range(max(0, pile - 3), pile)

    assert mexer.from_moves(take).solve(20_003, grundy=True).grundy == 3
    assert mexer.from_moves(take, misere=True).solve(5).outcome == "loss"
    path = mexer.from_graph(networkx.path_graph(3))
    assert path.solve(0).outcome == "draw"
    with pytest.raises(mexer.InputError, match="no node 7"):
        path.solve(7)
    with pytest.raises(mexer.UnsupportedError, match="cycle"):
        path.solve(0, grundy=True)
