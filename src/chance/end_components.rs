//! End components: sets of nodes in which some moves keep play for ever, and lead from each to each.

use petgraph::graph::DiGraph;

use super::model::{Aim, Arc, Attractor, Model};
use super::{Arithmetic, Fuel};
use crate::game::{Answered, Odds};

/// The greatest that the allowed moves make. Gives for each move whether it is in one, and the members
/// of each, with any other node alone.
pub(super) fn greatest<N: Clone>(
    model: &Model<N>,
    is_allowed: impl Fn(usize) -> bool,
    fuel: &mut Fuel,
) -> Answered<(Vec<bool>, Vec<Vec<usize>>)> {
    let stays = |it: usize| model.moves[it].exit.is_none() && is_allowed(it);
    let mut is_inside: Vec<_> = (0..model.moves.len()).map(stays).collect();
    loop {
        fuel.burn(8 * model.arcs.len() as u64)?;
        let aim = Aim {
            is_goal: &|_| false,
            is_willing: &|_| false,
            is_allowed: &|_| true,
            reaches_goal: &|number| !is_inside[number],
        };
        is_inside = Attractor::new(model, aim).leads_on.into_iter().map(|it| !it).collect();
        let mut graph = DiGraph::<(), ()>::with_capacity(model.len(), 0);
        (0..model.len()).for_each(|_| _ = graph.add_node(()));
        for node in 0..model.len() {
            let arcs =
                model.moves_of(node).filter(|&it| is_inside[it]).flat_map(|it| model.arcs_of(it));
            graph.extend_with_edges(arcs.map(|arc| (node as u32, arc.to)));
        }
        let components = petgraph::algo::kosaraju_scc(&graph).into_iter();
        let components: Vec<Vec<_>> =
            components.map(|it| it.iter().map(|node| node.index()).collect()).collect();
        let mut homes = vec![0; model.len()];
        for (home, members) in components.iter().enumerate() {
            members.iter().for_each(|&node| homes[node] = home);
        }
        let mut has_changed = false;
        for node in 0..model.len() {
            for number in model.moves_of(node) {
                if model.arcs_of(number).iter().any(|arc| homes[arc.to as usize] != homes[node]) {
                    has_changed |= std::mem::take(&mut is_inside[number]);
                }
            }
        }
        if !has_changed {
            return Ok((is_inside, components));
        }
    }
}

/// For a model in which only one player has choices. Each end component without gains is led to one of
/// its nodes, which gets all its ways out, and the choice of endless play (de Alfaro).
pub(super) fn merged<A: Arithmetic>(
    numbers: &A,
    model: &Model<A::Number>,
    maximizes: bool,
    endless: &A::Number,
    fuel: &mut Fuel,
) -> Answered<Model<A::Number>> {
    let (is_inside, components) = greatest(model, |it| model.moves[it].gains == [false; 2], fuel)?;
    let mut homes = vec![&[][..]; model.len()];
    for members in &components {
        members.iter().for_each(|&node| homes[node] = members);
    }
    let mut merged = Model::new(model.whole);
    for (node, members) in homes.into_iter().enumerate() {
        if members[0] == node {
            let moves = members.iter().flat_map(|&member| model.moves_of(member));
            moves.clone().filter(|&it| !is_inside[it]).for_each(|it| merged.copy_move(model, it));
            if moves.clone().any(|it| is_inside[it]) && !numbers.is_infinite(endless) {
                merged.add_move(endless.clone(), Some(numbers.integer(1)), [false; 2]);
            }
        } else {
            merged.arcs.push(Arc { to: members[0] as u32, flips: false, odds: Odds::CERTAIN });
            merged.add_move(numbers.integer(0), None, [false; 2]);
        }
        merged.add_node(maximizes);
    }
    Ok(merged)
}
