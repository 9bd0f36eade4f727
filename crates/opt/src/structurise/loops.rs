//! Finds the loops of a graph, and gives each one a single entry.
//!
//! A loop is a strongly connected component; the loops within it are those that remain without the
//! edges to its header. A component with several entries gets a new header, which dispatches on a
//! variable that the edges into it set. Edges that go forwards in the source stay direct where they
//! can, so that work-items which entered at different labels meet again in the same turn.

use crate::cfg::Cfg;
use smallvec::{SmallVec, smallvec};

/// At this depth a component becomes one dispatch loop, which bounds the work.
const MAX_DEPTH: usize = 32;
pub(super) const NONE: usize = usize::MAX;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// The basic block of the same number.
    Block,
    /// Chooses a successor of the dispatch node that comes next.
    Choose(u32),
    Dispatch,
}

pub(super) struct Node {
    pub kind: Kind,
    pub successors: SmallVec<[usize; 2]>,
    /// The header of the innermost loop that holds this node and that it does not head.
    pub outer_loop: usize,
    pub is_header: bool,
}

/// The header of the innermost loop that holds `node`, or `NONE`.
pub(super) fn innermost_loop(nodes: &[Node], node: usize) -> usize {
    if nodes[node].is_header { node } else { nodes[node].outer_loop }
}

pub(super) fn find(cfg: &Cfg) -> Vec<Node> {
    let node = |successors| Node { kind: Kind::Block, successors, outer_loop: NONE, is_header: false };
    let mut nodes: Vec<Node> = cfg.blocks.iter().map(|block| node(block.successors.clone())).collect();
    let mut search = Search::default();
    // Each region is a header, the other nodes that may be in inner loops, and a depth.
    let mut regions = vec![(0, (1..nodes.len()).collect::<Vec<_>>(), 0)];
    while let Some((header, members, depth)) = regions.pop() {
        let components = search.components(&nodes, &members);
        let mut edges_into = vec![Vec::new(); components.len()];
        for &from in members.iter().chain([&header]) {
            for (position, &to) in nodes[from].successors.iter().enumerate() {
                if let Some(edges) = edges_into.get_mut(search.component_of(to)) {
                    edges.push(Edge {
                        from,
                        position,
                        to,
                        is_inner: search.component_of(from) == search.component_of(to),
                    });
                }
            }
        }
        let outer_loop = if depth == 0 { NONE } else { header };
        for (mut component, edges) in components.into_iter().zip(edges_into) {
            let header = single_entry(&mut nodes, &edges, outer_loop, depth == MAX_DEPTH);
            nodes[header].is_header = true;
            component.retain(|&node| node != header);
            component.iter().for_each(|&node| nodes[node].outer_loop = header);
            regions.push((header, component, depth + 1));
        }
    }
    nodes
}

#[derive(Clone, Copy)]
struct Edge {
    from: usize,
    position: usize,
    to: usize,
    /// Whether it starts in the component that it leads into.
    is_inner: bool,
}

/// Gives the header of the component that `edges` lead into, adding one if need be.
fn single_entry(nodes: &mut Vec<Node>, edges: &[Edge], outer_loop: usize, flatten: bool) -> usize {
    let goes_back = |edge: &Edge| edge.from >= edge.to;
    let is_entry = |edge: &&Edge| !edge.is_inner || flatten && goes_back(edge);
    let mut entries: SmallVec<[usize; 2]> = edges.iter().filter(is_entry).map(|edge| edge.to).collect();
    entries.sort_unstable();
    entries.dedup();
    if let [only] = entries[..] {
        return only;
    }
    let header = nodes.len();
    nodes.push(Node { kind: Kind::Dispatch, successors: entries.clone(), outer_loop, is_header: true });
    for edge in edges {
        let Ok(choice) = entries.binary_search(&edge.to) else { continue };
        // The first entry keeps no direct edge, so that what remains of the component is smaller.
        if !edge.is_inner || goes_back(edge) || choice == 0 {
            nodes[edge.from].successors[edge.position] = nodes.len();
            let outer_loop = if edge.is_inner { header } else { outer_loop };
            nodes.push(Node {
                kind: Kind::Choose(choice as u32),
                successors: smallvec![header],
                outer_loop,
                is_header: false,
            });
        }
    }
    header
}

/// Tarjan's search for strongly connected components, with its tables kept from region to region.
#[derive(Default)]
struct Search {
    marks: Vec<Mark>,
    region: usize,
}

#[derive(Clone, Copy, Default)]
struct Mark {
    region: usize,
    /// When the search came here, from 1; `NONE` once its component is known.
    order: usize,
    lowest: usize,
    component: usize,
}

impl Search {
    /// The position of `node`'s component in the last answer, or `NONE`.
    fn component_of(&self, node: usize) -> usize {
        if self.marks[node].region == self.region { self.marks[node].component } else { NONE }
    }

    /// The components among `members` that hold a cycle.
    fn components(&mut self, nodes: &[Node], members: &[usize]) -> Vec<Vec<usize>> {
        self.region += 1;
        let (region, marks) = (self.region, &mut self.marks);
        marks.resize(nodes.len(), Mark::default());
        members.iter().for_each(|&node| marks[node] = Mark { region, order: 0, lowest: 0, component: NONE });
        let (mut components, mut stack, mut path, mut order) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for &root in members {
            path.extend((marks[root].order == 0).then_some((root, 0)));
            while let Some((node, position)) = path.pop() {
                if marks[node].order == 0 {
                    order += 1;
                    (marks[node].order, marks[node].lowest) = (order, order);
                    stack.push(node);
                }
                if let Some(&next) = nodes[node].successors.get(position) {
                    path.push((node, position + 1));
                    match marks[next] {
                        mark if mark.region != region => {}
                        Mark { order: 0, .. } => path.push((next, 0)),
                        Mark { order, .. } => marks[node].lowest = marks[node].lowest.min(order),
                    }
                    continue;
                }
                if let Some(&(parent, _)) = path.last() {
                    marks[parent].lowest = marks[parent].lowest.min(marks[node].lowest);
                }
                if marks[node].lowest == marks[node].order {
                    let start = stack.iter().rposition(|&other| other == node).unwrap_or(0);
                    let is_cycle = start + 1 < stack.len() || nodes[node].successors.contains(&node);
                    let component = if is_cycle { components.len() } else { NONE };
                    stack[start..]
                        .iter()
                        .for_each(|&node| marks[node] = Mark { order: NONE, component, ..marks[node] });
                    components.extend(is_cycle.then(|| stack[start..].to_vec()));
                    stack.truncate(start);
                }
            }
        }
        components
    }
}
