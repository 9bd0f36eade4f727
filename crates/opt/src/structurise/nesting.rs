//! Decides where each node of a graph with single-entry loops goes.
//!
//! A node that one edge leads to goes where that edge is. One that several lead to follows a block
//! around its immediate dominator, which is the earliest place where they can meet. One that is
//! outside its dominator's loop follows a block around that loop, so that it runs when the loop is over.

use super::loops::{NONE, Node, innermost_loop};
use smallvec::SmallVec;

#[derive(Clone, Default)]
pub(super) struct Nest {
    /// The position in reverse postorder. An edge that does not raise it repeats a loop.
    pub order: usize,
    /// Whether edges to it are exits from a block.
    pub follows_block: bool,
    /// What follows the loop that it heads, and what follows the node itself, last first.
    pub after_loop: SmallVec<[usize; 2]>,
    pub after_node: SmallVec<[usize; 2]>,
    /// How many nodes it dominates.
    pub weight: usize,
    /// The position in a preorder of the dominator tree.
    preorder: usize,
}

impl Nest {
    pub fn dominates(&self, other: &Nest) -> bool {
        (self.preorder..self.preorder + self.weight).contains(&other.preorder)
    }
}

fn reverse_postorder(nodes: &[Node]) -> Vec<usize> {
    let mut is_seen = vec![false; nodes.len()];
    let mut order = Vec::with_capacity(nodes.len());
    let mut path = vec![(0, nodes[0].successors.iter())];
    while let Some((node, successors)) = path.last_mut() {
        match successors.next_back() {
            Some(&next) if std::mem::replace(&mut is_seen[next], true) => {}
            Some(&next) => path.push((next, nodes[next].successors.iter())),
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

pub(super) fn place(nodes: &[Node]) -> Vec<Nest> {
    let order = reverse_postorder(nodes);
    let mut nests = vec![Nest::default(); nodes.len()];
    order.iter().enumerate().for_each(|(position, &node)| nests[node].order = position);
    let mut predecessors = vec![SmallVec::<[usize; 2]>::new(); nodes.len()];
    let mut dominators = vec![NONE; nodes.len()];
    for &node in &order {
        // Taking the latest first keeps the walk up the tree short when there are many.
        let meet = |mut a: usize, mut b: usize| {
            while a != b {
                let later = if nests[a].order > nests[b].order { &mut a } else { &mut b };
                *later = dominators[*later];
            }
            a
        };
        dominators[node] = predecessors[node].iter().rev().copied().reduce(meet).unwrap_or(NONE);
        for &next in nodes[node].successors.iter().filter(|&&next| nests[next].order > nests[node].order) {
            predecessors[next].push(node);
        }
    }
    for &node in order[1..].iter().rev() {
        let dominator = dominators[node];
        nests[node].weight += 1;
        nests[dominator].weight += nests[node].weight;
        let mut left_loop = None;
        let mut around = innermost_loop(nodes, dominator);
        while around != nodes[node].outer_loop {
            left_loop = Some(around);
            around = nodes[around].outer_loop;
        }
        match left_loop {
            Some(header) => nests[header].after_loop.push(node),
            None if predecessors[node].len() > 1 => nests[dominator].after_node.push(node),
            None => continue,
        }
        nests[node].follows_block = true;
    }
    nests[0].weight += 1;
    let mut next_child = vec![1; nodes.len()];
    for &node in &order[1..] {
        nests[node].preorder = next_child[dominators[node]];
        next_child[dominators[node]] += nests[node].weight;
        next_child[node] = nests[node].preorder + 1;
    }
    nests
}
