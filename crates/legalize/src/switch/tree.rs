//! Writes the code of one switch: a search tree balanced by weight, whose leaves test a few clusters in turn.

use gisel_mir::IntPredicate::*;
use gisel_mir::op::*;
use gisel_mir::sort::{sort, sort_by_key};
use gisel_mir::{
    Align, Anchor, Block, Builder, Function, GUESSED_WEIGHT_TOTAL, Inst, JumpTable, MemAccess, MemFlags, Operand,
    Position, Reg, Type, low_mask, operands,
};
use smallvec::SmallVec;

use super::Edge;
use super::clusters::{self, Case, Cluster, Kind, Options};

const MOST_CLUSTERS_IN_LEAF: usize = 3;

/// Adds blocks and branches in place of one terminator, and records the edges that leave them.
pub(super) struct Branches<'a> {
    pub b: Builder<'a>,
    edges: &'a mut Vec<Edge>,
    origin: Block,
    current: Block,
    first_new: usize,
    /// The weights come from a profile or a hint.
    is_measured: bool,
}

impl<'a> Branches<'a> {
    /// Erases `terminator`.
    pub fn new(func: &'a mut Function, terminator: Inst, edges: &'a mut Vec<Edge>) -> Self {
        let (origin, first_new) = (func.block_of(terminator), func.block_count());
        edges.extend(func.edges(origin).map(|(target, _)| Edge { target, switch: origin, source: None }));
        let is_measured =
            func.edges(origin).map(|(_, weight)| u64::from(weight)).sum::<u64>() > GUESSED_WEIGHT_TOTAL.into();
        func.current_loc = func.loc(terminator);
        func.erase(terminator);
        Branches {
            b: Builder::new(func, Position::End(origin)),
            edges,
            origin,
            current: origin,
            first_new,
            is_measured,
        }
    }

    fn enter(&mut self, block: Block) {
        (self.current, self.b.at) = (block, Position::End(block));
    }

    fn new_block(&mut self) -> Block {
        self.b.func.new_block_after(self.current)
    }

    pub fn note_edge(&mut self, target: Block) {
        if target.index() < self.first_new {
            self.edges.push(Edge { target, switch: self.origin, source: Some(self.current) });
        }
    }

    fn jump(&mut self, target: Block) {
        self.note_edge(target);
        self.b.br(target);
    }

    fn branch(&mut self, condition: Reg, taken: (Block, u64), otherwise: (Block, u64)) {
        if taken.0 == otherwise.0 {
            return self.jump(taken.0);
        }
        let (total, guessed) = ((taken.1 + otherwise.1).max(1), u64::from(GUESSED_WEIGHT_TOTAL));
        let scale = if self.is_measured { 1 << 20 } else { guessed };
        let share =
            (u128::from(taken.1) * u128::from(scale) / u128::from(total)).clamp(1, u128::from(scale) - 1) as u32;
        self.note_edge(taken.0);
        self.note_edge(otherwise.0);
        self.b.br_cond(condition, (taken.0, share), (otherwise.0, scale as u32 - share));
    }

    /// Leaves for `target` if `condition` holds, and goes on in a new block.
    pub fn leave_if(&mut self, condition: Reg, target: (Block, u64), staying: u64) {
        let rest = self.new_block();
        self.branch(condition, target, (rest, staying));
        self.enter(rest);
    }
}

struct Tree<'a> {
    out: Branches<'a>,
    value: Reg,
    default: Block,
    /// Reaching the default is undefined, so the last test of a leaf is left out.
    is_exhaustive: bool,
    cases: &'a [Case],
}

/// Clusters still to be told apart, in a block where the value is known to lie within `bounds`.
struct Node<'a> {
    block: Block,
    clusters: &'a [Cluster],
    bounds: (i64, i64),
    default_weight: u64,
}

pub(super) fn lower(
    func: &mut Function,
    switch: Inst,
    options: Options,
    cases: &mut Vec<Case>,
    clusters: &mut Vec<Cluster>,
    edges: &mut Vec<Edge>,
) {
    let (value, Operand::Block(default, default_weight)) = (func.reg(switch, 0), func.operand(switch, 1)) else {
        return;
    };
    let entry = |pair: &[Operand]| match *pair {
        [Operand::Reg(constant, _), Operand::Block(target, weight)] => Some((constant, target, u64::from(weight))),
        _ => None,
    };
    let mut out = Branches::new(func, switch, edges);
    let (func, is_measured) = (&*out.b.func, out.is_measured);
    let entries = func.inputs(switch)[2..].chunks_exact(2).filter_map(entry).filter(|entry| entry.1 != default);
    let bits = func.ty(value).bits();
    if bits > 64 {
        for (constant, target, _) in entries.collect::<Vec<_>>() {
            let is_equal = out.b.icmp(Eq, value, constant);
            out.leave_if(is_equal, (target, 1), 1);
        }
        return out.jump(default);
    }
    let weigh = |weight| if is_measured { weight } else { 1 };
    // A byte's cases are mostly meant as unsigned, and a table wants the byte extended anyway.
    let is_byte = bits == 8 && func.inputs(switch).len() > 2 + 2 * MOST_CLUSTERS_IN_LEAF;
    cases.clear();
    cases.extend(entries.filter_map(|(constant, target, weight)| {
        let low = func.signed_of(constant).map(|low| if is_byte { low & 0xFF } else { low })?;
        Some(Case { low, high: low, target, weight: weigh(weight) })
    }));
    clusters::merge(cases);
    clusters::find(cases, options, clusters);
    let is_exhaustive = func.first(default).is_some_and(|first| func.opcode(first) == G_UNREACHABLE);
    let (value, bounds) = match is_byte {
        true => (out.b.cast(G_ZEXT, Type::I32, value), (0, 0xFF)),
        false => (value, (i64::MIN >> (64 - bits), i64::MAX >> (64 - bits))),
    };
    let root = Node { block: out.origin, clusters, bounds, default_weight: weigh(default_weight.into()) };
    let mut tree = Tree { out, value, default, is_exhaustive, cases };
    let mut pending: SmallVec<[Node; 8]> = smallvec::smallvec![root];
    while let Some(node) = pending.pop() {
        tree.out.enter(node.block);
        if node.clusters.len() <= MOST_CLUSTERS_IN_LEAF { tree.leaf(&node) } else { pending.extend(tree.split(&node)) }
    }
}

impl Tree<'_> {
    /// Branches on the cluster that halves the weight.
    fn split<'n>(&mut self, node: &Node<'n>) -> [Node<'n>; 2] {
        let (first, last) = (&node.clusters[0], &node.clusters[node.clusters.len() - 1]);
        let (start, end) = (first.weight_before, last.weight_before + last.weight + 1);
        let is_left = |cluster: &Cluster| cluster.weight_before + cluster.weight.div_ceil(2) < start.midpoint(end);
        let (left, right) =
            node.clusters.split_at(node.clusters.partition_point(is_left).clamp(1, node.clusters.len() - 1));
        let (pivot, middle, default_weight) = (right[0].low, right[0].weight_before, node.default_weight.div_ceil(2));
        let right =
            Node { block: self.out.new_block(), clusters: right, bounds: (pivot, node.bounds.1), default_weight };
        let left =
            Node { block: self.out.new_block(), clusters: left, bounds: (node.bounds.0, pivot - 1), default_weight };
        let is_below = self.out.b.icmp_imm(Slt, self.value, pivot);
        self.out.branch(
            is_below,
            (left.block, middle - start + default_weight),
            (right.block, end - middle + default_weight),
        );
        [right, left]
    }

    /// Tests the heaviest cluster first.
    fn leaf(&mut self, node: &Node) {
        let mut order: SmallVec<[&Cluster; MOST_CLUSTERS_IN_LEAF]> = node.clusters.iter().collect();
        sort_by_key(&mut order, |cluster| std::cmp::Reverse(cluster.weight));
        let covered: u128 = order.iter().map(|cluster| u128::from(cluster.high.abs_diff(cluster.low)) + 1).sum();
        let is_total = self.is_exhaustive || covered > node.bounds.1.abs_diff(node.bounds.0).into();
        let mut rest = order.iter().map(|cluster| cluster.weight).sum::<u64>() + node.default_weight;
        if order.is_empty() {
            self.out.jump(self.default);
        }
        for (index, cluster) in order.iter().enumerate() {
            rest -= cluster.weight;
            let next = if index + 1 < order.len() { self.out.new_block() } else { self.default };
            self.test(cluster, (next != self.default || !is_total).then_some((next, rest)));
            self.out.enter(next);
        }
    }

    /// Dispatches the values of `cluster`. Others go to `outside`, unless there can be none.
    fn test(&mut self, cluster: &Cluster, outside: Option<(Block, u64)>) {
        let (cases, value) = (&self.cases[cluster.cases.clone()], self.value);
        // Where the values are small already, testing from zero saves the subtraction.
        let is_small = cluster.kind == Kind::Bits && cluster.low > 0 && cluster.high < 64;
        let base =
            if is_small && outside.is_none_or(|(next, _)| next == self.default) && cases.len() == self.cases.len() {
                0
            } else {
                cluster.low
            };
        let (b, span) = (&mut self.out.b, cluster.high.wrapping_sub(base));
        let offset = if base == 0 || span == 0 { value } else { b.binary_imm(G_ADD, value, base.wrapping_neg()) };
        match (cluster.kind, outside) {
            (Kind::Range, None) => self.out.jump(cases[0].target),
            (Kind::Range, Some(outside)) => {
                let is_inside = if span == 0 { b.icmp_imm(Eq, value, base) } else { b.icmp_imm(Ule, offset, span) };
                self.out.branch(is_inside, (cases[0].target, cluster.weight), outside);
            }
            (kind, _) => {
                if let Some(outside) = outside {
                    let is_outside = b.icmp_imm(Ugt, offset, span);
                    self.out.leave_if(is_outside, outside, cluster.weight);
                }
                if kind == Kind::Bits { self.test_bits(cases, base, offset) } else { self.jump_by_table(cases, offset) }
            }
        }
    }

    fn test_bits(&mut self, cases: &[Case], base: i64, offset: Reg) {
        let mut tests = SmallVec::<[(Block, u64, u64); 3]>::new();
        for case in cases {
            let bits = (low_mask((case.high - case.low + 1) as u32) << (case.low - base)) as u64;
            match tests.iter_mut().find(|test| test.0 == case.target) {
                Some(test) => *test = (test.0, test.1 | bits, test.2 + case.weight),
                None => tests.push((case.target, bits, case.weight)),
            }
        }
        sort_by_key(&mut tests, |test| std::cmp::Reverse(test.2));
        let all = tests.iter().fold(0, |all, test| all | test.1);
        let ty = if all > u32::MAX.into() { Type::I64 } else { Type::I32 };
        let is_total = self.is_exhaustive || all & all.wrapping_add(1) == 0;
        let (amount, mut rest) = (self.out.b.resize(G_ZEXT, ty, offset), tests.iter().map(|test| test.2).sum::<u64>());
        for (index, &(target, bits, weight)) in tests.iter().enumerate() {
            let is_last = index + 1 == tests.len();
            if is_last && is_total {
                return self.out.jump(target);
            }
            rest -= weight;
            let b = &mut self.out.b;
            let set = b.int(ty, bits as i64);
            let shifted = b.lshr(set, amount);
            let bit = b.binary_imm(G_AND, shifted, 1);
            let is_set = b.icmp_imm(Ne, bit, 0);
            match is_last {
                true => self.out.branch(is_set, (target, weight), (self.default, weight.div_ceil(2))),
                false => self.out.leave_if(is_set, (target, weight), rest + 1),
            }
        }
    }

    fn jump_by_table(&mut self, cases: &[Case], offset: Reg) {
        let (low, high) = (cases[0].low, cases[cases.len() - 1].high);
        let has_holes = cases.windows(2).any(|pair| pair[0].high + 1 != pair[1].low) && !self.is_exhaustive;
        let mut targets: Vec<_> =
            cases.iter().map(|case| (case.target, case.weight)).chain(has_holes.then_some((self.default, 1))).collect();
        sort(&mut targets);
        targets.dedup_by(|next, kept| {
            kept.1 += if next.0 == kept.0 { next.1 } else { 0 };
            next.0 == kept.0
        });
        let index_of = |block| targets.binary_search_by_key(&block, |target| target.0).unwrap_or(0) as u32;
        let mut entries = vec![index_of(self.default); (high - low + 1) as usize];
        for case in cases {
            entries[(case.low - low) as usize..=(case.high - low) as usize].fill(index_of(case.target));
        }
        let (b, is_measured) = (&mut self.out.b, self.out.is_measured);
        b.func.jump_tables.push(entries);
        let anchor = Anchor::JumpTable(JumpTable::new(b.func.jump_tables.len() - 1));
        let table = b.func.const_address(anchor, 0);
        let index = b.resize(G_ZEXT, Type::I64, offset);
        let scaled = b.binary_imm(G_SHL, index, 2);
        let entry = b.ptr_add(table, scaled);
        let access = MemAccess { flags: MemFlags::INVARIANT, ..MemAccess::new(Type::I32, Align(2)) };
        let distance = b.value(G_SEXTLOAD, Type::I64, operands![entry, access]);
        let address = b.ptr_add(table, distance);
        let weigh = |weight: u64| if is_measured { weight.try_into().unwrap_or(u32::MAX) } else { 0 };
        let blocks = targets.iter().map(|&(target, weight)| Operand::Block(target, weigh(weight)));
        b.inst(
            G_BRJT,
            &[],
            &[address.into(), Operand::address(anchor, 0)].into_iter().chain(blocks).collect::<Vec<_>>(),
        );
        targets.iter().for_each(|&(target, _)| self.out.note_edge(target));
    }
}
