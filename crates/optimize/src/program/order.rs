//! The order in which functions are optimised.
//!
//! In a cycle of calls some caller has to come before its callee, and cannot inline it. Three searches choose which:
//! each follows fewer edges than the last, and so puts right those that matter more.

use gisel_mir::sort::sort_by_key;
use gisel_mir::{CallHints, Symbol};

use super::references::{References, Use};
use super::{Program, resolve};

/// An unoptimised function of at most this many instructions is likely to be inlined.
const SMALL: usize = 120;

pub fn callees_first(program: &Program, bodies: &[Option<References>], mut functions: Vec<Symbol>) -> Vec<Symbol> {
    let module = program.module;
    let size = |symbol: Symbol| bodies[symbol.index()].as_ref().map_or(0, |body| body.size);
    let is_demanded = |symbol: Symbol, kind| {
        kind == Use::DemandedCall
            || module[symbol].attributes.as_ref().is_some_and(|it| it.hints.contains(CallHints::ALWAYS_INLINE))
    };
    let is_likely = |symbol, kind: Use| {
        is_demanded(symbol, kind)
            || kind.is_call() && (size(symbol) <= SMALL || program.view(symbol).is_called_once(symbol))
    };
    let graph = Graph { program, bodies };
    sort_by_key(&mut functions, |&symbol| (std::cmp::Reverse(size(symbol)), symbol));
    let functions = graph.postorder(&functions, |_, _| true);
    let functions = graph.postorder(&functions, is_likely);
    let mut functions = graph.postorder(&functions, is_demanded);

    // Neighbours in order of height do not wait for each other.
    let mut heights = vec![0u32; bodies.len()];
    for &function in &functions {
        heights[function.index()] = 1 + graph.edges(function).map(|(to, _)| heights[to.index()]).max().unwrap_or(0);
    }
    sort_by_key(&mut functions, |&function| {
        (heights[function.index()], std::cmp::Reverse(size(function).checked_ilog2()))
    });
    functions
}

struct Graph<'a> {
    program: &'a Program<'a>,
    bodies: &'a [Option<References>],
}

impl Graph<'_> {
    fn edges(&self, from: Symbol) -> impl Iterator<Item = (Symbol, Use)> {
        let all = self.bodies[from.index()].iter().flat_map(|body| &body.list);
        all.map(|&(to, kind)| (resolve(self.program.module, to), kind))
            .filter(|edge| self.bodies[edge.0.index()].is_some())
    }

    fn postorder(&self, roots: &[Symbol], follows: impl Fn(Symbol, Use) -> bool) -> Vec<Symbol> {
        let (mut order, mut is_seen, mut stack) = (Vec::new(), vec![false; self.bodies.len()], Vec::new());
        let mut is_new = |symbol: Symbol| !std::mem::replace(&mut is_seen[symbol.index()], true);
        for &root in roots {
            stack.extend(is_new(root).then(|| (root, self.edges(root))));
            while let Some((function, edges)) = stack.last_mut() {
                match edges.find(|&(to, kind)| follows(to, kind) && is_new(to)) {
                    Some((to, _)) => stack.push((to, self.edges(to))),
                    None => {
                        order.push(*function);
                        stack.pop();
                    }
                }
            }
        }
        order
    }
}
