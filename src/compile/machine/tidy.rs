//! Passes over a finished function: dropping what is unused, and skipping repeated tests.

use super::mir::{BlockId, Exit, Function, Op, Reg};

/// Conditions whose truth is known at some point.
type Facts = Vec<(Reg, bool)>;

/// Older facts are forgotten, which keeps the pass linear.
const MOST_FACTS: usize = 64;

impl Function {
    /// Reachable blocks, each after all those that lead to it except round a loop.
    pub fn block_order(&self) -> Vec<BlockId> {
        let mut seen = vec![false; self.blocks.len()];
        let mut order = Vec::new();
        let mut stack = vec![(0, self.blocks[0].exit.targets())];
        seen[0] = true;
        while let Some((block, targets)) = stack.last_mut() {
            match targets.pop() {
                Some(next) if std::mem::replace(&mut seen[next], true) => {}
                Some(next) => stack.push((next, self.blocks[next].exit.targets())),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// Which blocks a branch leaves one of the deepest loops by, given the [order](Self::block_order).
    pub fn innermost_exits(&self, order: &[usize]) -> Vec<bool> {
        let depths = self.loop_depths(order);
        let (deepest, mut is_exit) =
            (depths.iter().copied().fold(2, usize::max), vec![false; depths.len()]);
        for &block in order.iter().filter(|&&block| depths[block] == deepest) {
            self.blocks[block]
                .exit
                .targets()
                .into_iter()
                .for_each(|to| is_exit[to] = depths[to] < deepest);
        }
        is_exit
    }

    /// How many loops each block is in.
    fn loop_depths(&self, order: &[usize]) -> Vec<usize> {
        let count = self.blocks.len();
        let (mut ranks, mut sources) = (vec![0; count], vec![Vec::new(); count]);
        for (rank, &block) in order.iter().enumerate() {
            ranks[block] = rank;
            self.blocks[block].exit.targets().into_iter().for_each(|to| sources[to].push(block));
        }
        let (mut depths, mut latest_loop) = (vec![0; count], vec![usize::MAX; count]);
        for &head in order {
            let mut inside = sources[head].clone();
            inside.retain(|&source| ranks[source] >= ranks[head]);
            while let Some(block) = inside.pop() {
                if std::mem::replace(&mut latest_loop[block], head) != head {
                    depths[block] += 1;
                    inside.extend(sources[block].iter().filter(|_| block != head));
                }
            }
        }
        depths
    }

    /// Drops unused pinned operations, and tells which operations are still needed.
    pub fn drop_unused(&mut self) -> Vec<bool> {
        let order = self.block_order();
        let mut sets = vec![Vec::new(); self.vars.len()];
        let mut pending = Vec::new();
        for &block in &order {
            for &reg in &self.blocks[block].pinned {
                match self.op(reg) {
                    Op::Set(var, _) => sets[var.0 as usize].push(reg),
                    op if op.has_effect() => pending.push(reg),
                    _ => {}
                }
            }
            if let Exit::Branch(reg, ..) | Exit::Return(reg) = self.blocks[block].exit {
                pending.push(reg);
            }
        }
        let mut live = vec![false; self.ops.len()];
        while let Some(reg) = pending.pop() {
            if !std::mem::replace(&mut live[reg.0 as usize], true) {
                pending.extend(self.op(reg).operands());
                if let Op::Get(var) = self.op(reg) {
                    pending.append(&mut sets[var.0 as usize]);
                }
            }
        }
        for block in order {
            self.blocks[block].pinned.retain(|reg| live[reg.0 as usize]);
        }
        live
    }

    /// Sends each jump past the empty blocks whose tests it already knows the answer to. A slide
    /// of `n` squares repeats the tests of a slide of `n - 1`; this makes them once.
    pub fn skip_known_tests(&mut self) {
        let order = self.block_order();
        let mut rank = vec![0; self.blocks.len()];
        order.iter().enumerate().for_each(|(at, &block)| rank[block] = at);
        let mut loops = vec![false; self.blocks.len()];
        for &block in &order {
            for target in self.blocks[block].exit.targets() {
                loops[target] |= rank[target] <= rank[block];
            }
        }
        let mut known: Vec<Option<Facts>> = vec![None; self.blocks.len()];
        known[0] = Some(Facts::new());
        for block in order {
            let Some(facts) = known[block].take() else { continue };
            let mut follow = |target: BlockId, learnt: Option<(Reg, bool)>| {
                let mut facts = facts[facts.len().saturating_sub(MOST_FACTS)..].to_vec();
                facts.extend(learnt);
                let target = self.destination(target, &facts, &loops);
                match &mut known[target] {
                    Some(others) => others.retain(|fact| facts.contains(fact)),
                    first => *first = Some(facts),
                }
                target
            };
            self.blocks[block].exit = match decided(self.blocks[block].exit, &facts) {
                Exit::Jump(to) => Exit::Jump(follow(to, None)),
                Exit::Branch(test, yes, no) => Exit::Branch(
                    test,
                    follow(yes, Some((test, true))),
                    follow(no, Some((test, false))),
                ),
                exit => exit,
            };
        }
    }

    fn destination(&self, mut block: BlockId, facts: &Facts, loops: &[bool]) -> BlockId {
        while !loops[block]
            && self.blocks[block].pinned.is_empty()
            && let Exit::Jump(next) = decided(self.blocks[block].exit, facts)
        {
            block = next;
        }
        block
    }
}

fn decided(exit: Exit, facts: &Facts) -> Exit {
    match exit {
        Exit::Branch(test, yes, _) if facts.contains(&(test, true)) => Exit::Jump(yes),
        Exit::Branch(test, _, no) if facts.contains(&(test, false)) => Exit::Jump(no),
        exit => exit,
    }
}
