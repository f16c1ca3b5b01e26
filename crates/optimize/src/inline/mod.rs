//! Replaces calls by the bodies of their callees, which have been optimised already.

mod forecast;
mod obstacles;
mod splice;

use gisel_mir::analysis::{Cfg, ControlFlow, Dominators};
use gisel_mir::debug::Loc;
use gisel_mir::op::*;
use gisel_mir::{Block, CallHints, Function, Inst, Symbol};

use crate::edit::{all_insts, insts_with, is_call, is_free};
use crate::program::View;
use forecast::{Forecast, INSTRUCTION};
pub use obstacles::Obstacle;

/// The most that a callee may cost, less the call that it saves, in instructions.
const ORDINARY: i32 = 45;
const HINTED: i32 = 65;
const FOR_SIZE: i32 = 6;
const COLD: i32 = 3;
/// A local function that is called from one place goes away, so inlining it adds nothing.
const ONLY_CALL: i32 = 3000;
/// Such functions nest this deep at most, so that a chain of them is not copied again and again.
const MOST_NESTING: u32 = 8;
/// A body with more instructions than this is not kept, unless it is called once or must be inlined.
const LARGEST_KEPT: usize = 400;
/// A caller takes no more than trifles once it has this many instructions, and nothing at the second number.
const LARGE_CALLER: usize = 40_000;
const LARGEST_CALLER: usize = 1 << 20;
/// A call is cold if it runs less often than this against the caller's entry, and hot from the second number.
const COLD_FREQUENCY: f32 = 0.01;
const HOT_FREQUENCY: f32 = 4.0;

/// A function as it is kept for inlining.
pub struct Body {
    pub func: Function,
    /// Reverse postorder.
    order: Vec<Block>,
    is_irreducible: bool,
    nesting: u32,
    /// It stands in the way unless inlining is demanded.
    drawback: Option<Obstacle>,
}

impl Body {
    /// Why a function is not worth keeping, if it is not.
    pub fn check(func: &Function, view: View) -> Result<(), Obstacle> {
        obstacles::in_body(func, view)?;
        let is_demanded =
            view.attributes(func).hints.contains(CallHints::ALWAYS_INLINE) || view.is_demanded(func.symbol);
        let largest = if view.is_called_once(func.symbol) { ONLY_CALL as usize } else { LARGEST_KEPT };
        match obstacles::drawback(func, view) {
            _ if is_demanded => Ok(()),
            Some(drawback) => Err(drawback),
            None if size_of(func) > largest => Err(Obstacle::Large),
            None => Ok(()),
        }
    }

    pub fn new(func: Function, view: View, cfg: &mut Cfg, dominators: &mut Dominators, nesting: u32) -> Body {
        cfg.compute(&func);
        dominators.compute(cfg);
        let is_second_entry = |to| {
            cfg.predecessors(to).iter().any(|&from| cfg.rank(from) >= cfg.rank(to) && !dominators.dominates(to, from))
        };
        let is_irreducible = cfg.reverse_postorder().iter().copied().any(is_second_entry);
        Body {
            order: cfg.reverse_postorder().into(),
            is_irreducible,
            nesting,
            drawback: obstacles::drawback(&func, view),
            func,
        }
    }
}

pub fn has_indirect_call(func: &Function) -> bool {
    all_calls(func).any(|call| !func.is_constant(func.reg(call, func.def_count(call))))
}

fn all_calls(func: &Function) -> impl Iterator<Item = Inst> {
    insts_with(func, |opcode| matches!(opcode, G_CALL | G_INVOKE))
}

fn size_of(func: &Function) -> usize {
    all_insts(func).filter(|&inst| !is_free(func, inst)).count()
}

/// What became of a call, for `gisel explain`.
pub struct Decision {
    pub callee: Option<Symbol>,
    pub loc: Loc,
    pub verdict: Verdict,
}

#[derive(Clone, Copy)]
pub enum Verdict {
    Demanded,
    OnlyCall,
    Cheap { cost: i32, limit: i32 },
    Costly { limit: i32 },
    Refused(Obstacle),
}

impl Verdict {
    pub fn inlines(self) -> bool {
        matches!(self, Verdict::Demanded | Verdict::OnlyCall | Verdict::Cheap { .. })
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Verdict::Demanded => f.write_str("it is alwaysinline"),
            Verdict::OnlyCall => f.write_str("this is its only call"),
            Verdict::Cheap { cost, limit } => {
                write!(f, "its cost is {cost}, and the limit here is {limit}")
            }
            Verdict::Costly { limit } => write!(f, "its cost is over the limit here, which is {limit}"),
            Verdict::Refused(obstacle) => f.write_str(obstacle.reason()),
        }
    }
}

#[derive(Default)]
pub struct Inliner {
    flow: ControlFlow,
    calls: Vec<(Inst, f32)>,
    forecast: Forecast,
    splicer: splice::Splicer,
    /// How deep the current function's callees are nested, of those that were inlined for being called once.
    pub nesting: u32,
    /// The calls that were inlined, and those that the last round left.
    pub decisions: Option<Vec<Decision>>,
}

impl Inliner {
    /// One round over the calls that are there. Gives whether it inlined any.
    pub fn run(&mut self, func: &mut Function, view: View, round: usize) -> bool {
        self.decisions.iter_mut().for_each(|decisions| decisions.retain(|decision| decision.verdict.inlines()));
        let has_body = |call| view.callee_of(func, call).is_some_and(|callee| view.body(callee).is_ok());
        if self.decisions.is_none() && !all_calls(func).any(has_body) {
            return false;
        }
        self.flow.compute(func);
        self.flow.cfg.remove_unreachable(func);
        self.calls.clear();
        let calls = all_insts(func).filter(|&inst| is_call(func, inst));
        self.calls.extend(calls.map(|call| (call, self.flow.frequencies.of(func.block_of(call)))));
        let (mut size, mut has_inlined) = (size_of(func), false);
        // Growing a small function that has several callers would keep it from being inlined itself.
        let is_wanted = size <= ORDINARY as usize || view.attributes(func).hints.contains(CallHints::ALWAYS_INLINE);
        let stays_small = is_wanted && view.is_called_often(func.symbol);
        self.splicer.begin(func);
        // From the last call up, splitting a block moves each instruction once.
        while let Some((call, frequency)) = self.calls.pop() {
            let callee = view.callee_of(func, call);
            let body = callee.ok_or(Obstacle::Indirect).and_then(|callee| view.body(callee));
            let site = Site { call, frequency, caller_size: size, stays_small, is_first_round: round == 0 };
            let verdict = body
                .as_ref()
                .map_or_else(|&obstacle| Verdict::Refused(obstacle), |body| self.judge(func, view, site, body));
            self.decisions
                .iter_mut()
                .for_each(|decisions| decisions.push(Decision { callee, loc: func.loc(call), verdict }));
            if let (true, Ok(body)) = (verdict.inlines(), body) {
                let first_new = func.inst_count();
                self.splicer.inline(func, view, call, &body.func, &self.forecast);
                self.nesting = self.nesting.max(body.nesting + u32::from(matches!(verdict, Verdict::OnlyCall)));
                (size, has_inlined) = (size + func.inst_count() - first_new, true);
            }
        }
        self.splicer.end(func);
        has_inlined
    }

    fn judge(&mut self, func: &Function, view: View, site: Site, body: &Body) -> Verdict {
        let (own, attributes) = (view.attributes(func), view.attributes(&body.func));
        let said = func.call_data(site.call).map(|call| call.promises.hints).unwrap_or_default();
        let is_demanded = (said | attributes.hints).contains(CallHints::ALWAYS_INLINE);
        let drawback =
            body.drawback.or_else(|| obstacles::mismatch(func, site.call, &body.func, view)).filter(|_| !is_demanded);
        if let Some(obstacle) = obstacles::at_call(func, site.call, &body.func, view).or(drawback) {
            return Verdict::Refused(obstacle);
        }
        if site.caller_size > LARGEST_CALLER {
            return Verdict::Refused(Obstacle::LargeCaller);
        }
        if is_demanded {
            self.forecast.run(func, site.call, body, view, i32::MAX);
            return Verdict::Demanded;
        }
        let is_dead_end = func.last(func.block_of(site.call)).is_some_and(|last| func.opcode(last) == G_UNREACHABLE);
        let is_cold = site.frequency < COLD_FREQUENCY || is_dead_end || attributes.cold || own.cold;
        let mut limit = if attributes.hints.contains(CallHints::PREFER_INLINE) { HINTED } else { ORDINARY };
        limit += if site.frequency >= HOT_FREQUENCY && site.is_first_round { limit } else { 0 };
        limit += if body.order.len() == 1 { limit / 2 } else { 0 };
        if is_cold || site.caller_size > LARGE_CALLER {
            limit = COLD;
        } else if own.optimize_size {
            limit = FOR_SIZE;
        }
        let may_move = view.only_caller(body.func.symbol) == Some(func.symbol)
            && body.nesting < MOST_NESTING
            && !site.stays_small
            && site.caller_size <= LARGE_CALLER;
        match self.forecast.run(func, site.call, body, view, INSTRUCTION * if may_move { ONLY_CALL } else { limit }) {
            Some(cost) if cost <= INSTRUCTION * limit => Verdict::Cheap { cost: cost / INSTRUCTION, limit },
            Some(_) => Verdict::OnlyCall,
            None => Verdict::Costly { limit },
        }
    }
}

#[derive(Clone, Copy)]
struct Site {
    call: Inst,
    frequency: f32,
    caller_size: usize,
    stays_small: bool,
    is_first_round: bool,
}
