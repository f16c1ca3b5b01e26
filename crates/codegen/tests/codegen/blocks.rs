//! Which blocks run without a frame, and the order of blocks.

use gisel_codegen::layout::Placement;
use gisel_codegen::shrink_wrap::ShrinkWrap;
use gisel_mir::analysis::ControlFlow;
use gisel_mir::module::FunctionAttributes;
use gisel_mir::verify::{Stage, verify};
use gisel_mir::{Block, Function, Module};
use gisel_regalloc::FramePlanner;

use crate::{context, parse};

fn flow(func: &Function) -> ControlFlow {
    let mut flow = ControlFlow::default();
    flow.compute(func);
    flow
}

/// The numbers of the frameless blocks, and of those that make the frame.
fn plan(func: &Function) -> [Vec<u32>; 2] {
    let mut pass = ShrinkWrap::default();
    let Some(frameless) = pass.plan(func, &flow(func).cfg) else { return [vec![], vec![]] };
    [&frameless.blocks, &frameless.borders].map(|blocks| blocks.iter().map(|block| block.0).collect())
}

const EARLY_EXIT: &str = "bb.0:; BRANCH %bb.2; G_BR %bb.1
                          bb.1:; PUSH; RETURN
                          bb.2:; WORK; RETURN";

#[test]
fn a_path_that_needs_no_frame_makes_none() {
    assert_eq!(plan(&parse(EARLY_EXIT)), [vec![0, 2], vec![1]]);
}

#[test]
fn there_is_no_region_if_every_path_needs_the_frame() {
    assert_eq!(plan(&parse(&EARLY_EXIT.replace("WORK", "PUSH"))), [[], []]);
    assert_eq!(plan(&parse(&EARLY_EXIT.replace("BRANCH", "PUSH; BRANCH"))), [[], []]);
    let mut func = parse(EARLY_EXIT);
    func.frame.has_dynamic_stack = true;
    assert_eq!(plan(&func), [[], []]);
}

#[test]
fn the_prologue_stays_out_of_a_loop() {
    let func = parse(
        "bb.0:; BRANCH %bb.4; G_BR %bb.1
         bb.1:; WORK; G_BR %bb.2
         bb.2:; WORK; G_BR %bb.3
         bb.3:; PUSH; BRANCH %bb.2; G_BR %bb.5
         bb.4:; RETURN
         bb.5:; RETURN",
    );
    assert_eq!(plan(&func), [vec![0, 4], vec![1]]);
}

#[test]
fn a_shared_return_is_copied_with_its_part_of_the_phi() {
    let mut func = parse(
        "bb.0:; %0:_(i32) = WORK; BRANCH %bb.2; G_BR %bb.1
         bb.1:; PUSH; %1:_(i32) = WORK; G_BR %bb.2
         bb.2:; %2:_(i32) = G_PHI %0, %bb.0, %1, %bb.1; RETURN %2",
    );
    let incoming = |func: &Function, block| func.incoming(func.first(Block(block)).unwrap()).collect::<Vec<_>>();
    let both = incoming(&func, 2);
    assert_eq!(plan(&func), [[], []]);

    let mut flow = flow(&func);
    ShrinkWrap::default().split_returns(&mut func, &mut flow);
    verify(&func, Stage::Selected).unwrap();
    assert_eq!([incoming(&func, 3), incoming(&func, 2)], [[both[0]], [both[1]]]);
    assert_eq!(plan(&func), [vec![0, 3], vec![1]]);
}

fn placed(body: &str, attributes: &FunctionAttributes) -> Function {
    let mut func = parse(body);
    Placement::default().run(&mut func, context(&Module::default(), attributes), gisel_mir::Align::of(16));
    verify(&func, Stage::Allocated).unwrap();
    func
}

#[test]
fn a_cold_block_goes_last_and_an_empty_one_goes_away() {
    let body = "bb.0:; BRANCH %bb.2; G_BR %bb.1
                bb.1:; WORK 1; G_UNREACHABLE
                bb.2:; G_BR %bb.3
                bb.3:; WORK 2; RETURN";
    let func = placed(body, &FunctionAttributes::default());
    assert_eq!(func.blocks().collect::<Vec<_>>(), [Block(0), Block(3), Block(1)]);
}

#[test]
fn a_loop_is_aligned_unless_size_matters() {
    let body = "bb.0:; G_BR %bb.1; bb.1:; WORK; BRANCH %bb.1; G_BR %bb.2; bb.2:; RETURN";
    for (optimize_size, bytes) in [(false, 16), (true, 1)] {
        let func = placed(body, &FunctionAttributes { optimize_size, ..FunctionAttributes::default() });
        assert_eq!(func.blocks().map(|block| func.info(block).align.bytes()).collect::<Vec<_>>(), [1, bytes, 1]);
    }
}
