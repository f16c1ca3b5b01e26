//! Immediate dominators of any graph in nearly linear time, as in Lengauer and Tarjan's paper of 1979.

use crate::Block;
use crate::analysis::Cfg;

const NONE: usize = usize::MAX;

/// Vertices are numbered in the preorder of a depth-first search.
#[derive(Clone, Copy)]
struct Vertex {
    block: Block,
    parent: usize,
    semidominator: usize,
    dominator: usize,
    /// In the forest of the vertices that are done, with the least semidominator on the path that the link skips.
    ancestor: usize,
    least: usize,
    /// The list of the vertices whose semidominator this is.
    first_waiting: usize,
    next_waiting: usize,
}

/// Gives each block its immediate dominator. Both are ranks.
pub fn find_parents(cfg: &Cfg, parents: &mut [u32]) {
    let (mut vertices, numbers) = search(cfg);
    let mut path = Vec::new();
    for number in (1..vertices.len()).rev() {
        let Vertex { block, parent, .. } = vertices[number];
        let mut semidominator = number;
        for predecessor in cfg.predecessors(block) {
            let least = least_above(&mut vertices, numbers[predecessor.index()], &mut path);
            semidominator = semidominator.min(vertices[least].semidominator);
        }
        let next_waiting = std::mem::replace(&mut vertices[semidominator].first_waiting, number);
        vertices[number] = Vertex { semidominator, next_waiting, ancestor: parent, ..vertices[number] };

        let mut waiting = std::mem::replace(&mut vertices[parent].first_waiting, NONE);
        while waiting != NONE {
            let least = least_above(&mut vertices, waiting, &mut path);
            vertices[waiting].dominator = if vertices[least].semidominator < parent { least } else { parent };
            waiting = vertices[waiting].next_waiting;
        }
    }
    for number in 1..vertices.len() {
        let Vertex { block, semidominator, mut dominator, .. } = vertices[number];
        if dominator != semidominator {
            dominator = vertices[dominator].dominator;
            vertices[number].dominator = dominator;
        }
        parents[cfg.rank(block) as usize] = cfg.rank(vertices[dominator].block);
    }
}

/// The vertices, and each block's number.
fn search(cfg: &Cfg) -> (Vec<Vertex>, Vec<usize>) {
    let (mut vertices, mut numbers) = (Vec::new(), vec![NONE; cfg.block_count()]);
    let mut stack = vec![(cfg.reverse_postorder()[0], NONE)];
    while let Some((block, parent)) = stack.pop() {
        if numbers[block.index()] != NONE {
            continue;
        }
        let number = vertices.len();
        numbers[block.index()] = number;
        vertices.push(Vertex {
            block,
            parent,
            semidominator: number,
            dominator: NONE,
            ancestor: NONE,
            least: number,
            first_waiting: NONE,
            next_waiting: NONE,
        });
        stack.extend(cfg.successors(block).iter().map(|&successor| (successor, number)));
    }
    (vertices, numbers)
}

/// The vertex with the least semidominator from `start` up to its root, which does not count. Shortens that path.
fn least_above(vertices: &mut [Vertex], start: usize, path: &mut Vec<usize>) -> usize {
    let mut number = start;
    while vertices.get(vertices[number].ancestor).is_some_and(|above| above.ancestor != NONE) {
        path.push(number);
        number = vertices[number].ancestor;
    }
    while let Some(number) = path.pop() {
        let above = vertices[vertices[number].ancestor];
        if vertices[above.least].semidominator < vertices[vertices[number].least].semidominator {
            vertices[number].least = above.least;
        }
        vertices[number].ancestor = above.ancestor;
    }
    vertices[start].least
}
