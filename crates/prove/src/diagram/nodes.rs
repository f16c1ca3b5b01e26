//! Reduced, ordered binary decision diagrams. Equal functions are one node, so a formula with no solution is [`FALSE`].

use rustc_hash::FxHashMap;

/// A function from the inputs to one bit.
pub type Bit = u32;

pub const FALSE: Bit = 0;
pub const TRUE: Bit = 1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    /// The input that it tests. Its children test only later ones.
    input: u32,
    if_clear: Bit,
    if_set: Bit,
}

pub struct Nodes {
    nodes: Vec<Node>,
    ids: FxHashMap<Node, Bit>,
    selects: FxHashMap<[Bit; 3], Bit>,
    steps_left: usize,
}

impl Nodes {
    pub fn new(most_steps: usize) -> Nodes {
        let leaf = |value| Node { input: u32::MAX, if_clear: value, if_set: value };
        let nodes = vec![leaf(FALSE), leaf(TRUE)];
        Nodes { nodes, ids: FxHashMap::default(), selects: FxHashMap::default(), steps_left: most_steps }
    }

    /// Once this holds, results mean nothing.
    pub fn is_spent(&self) -> bool {
        self.steps_left == 0
    }

    pub fn spend_step(&mut self) {
        self.steps_left = self.steps_left.saturating_sub(1);
    }

    pub fn input(&mut self, input: u32) -> Bit {
        self.intern(Node { input, if_clear: FALSE, if_set: TRUE })
    }

    fn intern(&mut self, node: Node) -> Bit {
        if node.if_clear == node.if_set {
            return node.if_set;
        }
        *self.ids.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            (self.nodes.len() - 1) as Bit
        })
    }

    pub fn select(&mut self, test: Bit, if_set: Bit, if_clear: Bit) -> Bit {
        match (test, if_set, if_clear) {
            (TRUE, ..) => return if_set,
            (FALSE, ..) => return if_clear,
            (_, TRUE, FALSE) => return test,
            _ if if_set == if_clear || self.is_spent() => return if_set,
            _ => {}
        }
        let key = [test, if_set, if_clear];
        if let Some(&known) = self.selects.get(&key) {
            return known;
        }
        self.spend_step();
        let [a, b, c] = key.map(|bit| self.nodes[bit as usize]);
        let input = a.input.min(b.input).min(c.input);
        let halves = |bit: Bit, node: Node| if node.input == input { (node.if_clear, node.if_set) } else { (bit, bit) };
        let (a, b, c) = (halves(test, a), halves(if_set, b), halves(if_clear, c));
        let node = Node { input, if_clear: self.select(a.0, b.0, c.0), if_set: self.select(a.1, b.1, c.1) };
        let result = self.intern(node);
        self.selects.insert(key, result);
        result
    }

    pub fn not(&mut self, a: Bit) -> Bit {
        self.select(a, FALSE, TRUE)
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        if a == b { a } else { self.select(a.min(b), a.max(b), FALSE) }
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        if a == b { a } else { self.select(a.min(b), TRUE, a.max(b)) }
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        match (a.min(b), a.max(b)) {
            _ if a == b => FALSE,
            (FALSE, other) => other,
            (first, second) => {
                let inverse = self.not(second);
                self.select(first, inverse, second)
            }
        }
    }

    /// Inputs that make `bit` true when they are set and all others are clear. `bit` is not [`FALSE`].
    pub fn solution(&self, mut bit: Bit) -> Vec<u32> {
        let mut set = Vec::new();
        while bit != TRUE {
            let node = self.nodes[bit as usize];
            bit = node.if_clear;
            if bit == FALSE {
                set.push(node.input);
                bit = node.if_set;
            }
        }
        set
    }
}
