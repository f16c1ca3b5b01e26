//! Shaping, with the interpreter as the judge of meaning.

use gisel_mir::interpret::{Options, check_refinement};
use gisel_mir::op::*;
use gisel_mir::verify::{Stage, verify};
use gisel_mir::{Block, Function, Inst, MemAccess, Opcode};
use gisel_optimize::{AddressingModes, Shaper};

use crate::parse;

/// An access can scale its index by up to eight.
struct Scaled;

impl AddressingModes for Scaled {
    fn is_legal_indexed(&self, _access: MemAccess, shift: u32, _offset: i64) -> bool {
        shift <= 3
    }
}

fn shaped(body: &str) -> Function {
    let (before, mut after) = (parse(body), parse(body));
    Shaper::default().run(&mut after, &Scaled);
    verify(&after, Stage::Generic).unwrap();
    let runs = check_refinement(&before, &after, &Options::default()).unwrap();
    assert!(runs >= 50, "only {runs} runs were compared");
    after
}

fn find(func: &Function, opcode: Opcode) -> Inst {
    func.blocks().flat_map(|block| func.insts(block)).find(|&inst| func.opcode(inst) == opcode).unwrap()
}

/// Returns the first argument if `condition` makes `%5` true, and else the second.
fn branch_on(condition: &str) -> Function {
    shaped(&format!(
        "bb.0:
           %0:_(i8) = G_CONSTANT i8 0
           %1:_(i8), %2:_(i8) = G_ARGUMENTS
           %3:_(i1) = G_ICMP intpred(slt), %1, %0
           %4:_(i1) = G_ICMP intpred(ult), %1, %2
           %5:_(i1) = {condition}
           G_BRCOND %5, %bb.1
           G_BR %bb.2
         bb.1:
           G_BR %bb.2
         bb.2:
           %6:_(i8) = G_PHI %2, %bb.0, %1, %bb.1
           G_RETURN %6"
    ))
}

fn successors(func: &Function, block: u32) -> Vec<u32> {
    func.edges(Block(block)).map(|(to, _)| to.0).collect()
}

#[test]
fn a_branch_on_two_tests_becomes_two_branches() {
    let both = branch_on("G_AND %3, %4");
    assert_eq!([successors(&both, 0), successors(&both, 3)], [[3, 2], [1, 2]]);
    let either = branch_on("G_OR %3, %4");
    assert_eq!([successors(&either, 0), successors(&either, 3)], [[1, 3], [1, 2]]);
    assert_eq!(branch_on("G_XOR %3, %4").blocks().count(), 3);
    assert_eq!(branch_on("unpredictable G_AND %3, %4").blocks().count(), 3);
}

#[test]
fn numbers_are_guessed_to_be_seldom_zero_or_negative() {
    for (test, expected) in
        [("(eq), %1, %0", [12, 20]), ("(ne), %1, %0", [20, 12]), ("(slt), %1, %0", [12, 20]), ("(slt), %1, %2", [0, 0])]
    {
        let func = branch_on(&format!("G_ICMP intpred{test}"));
        assert_eq!(func.edges(Block(0)).map(|(_, weight)| weight).collect::<Vec<_>>(), expected, "{test}");
    }
}

#[test]
fn a_load_sinks_to_its_user_but_not_past_a_store() {
    for (between, home) in [("", Block(1)), ("G_STORE %2, %1 :: (store (i8))", Block(0))] {
        let func = shaped(&format!(
            "bb.0:
               %0:_(i1), %1:_(p0), %2:_(i8) = G_ARGUMENTS
               %3:_(i8) = G_LOAD %1 :: (load (i8))
               {between}
               G_BRCOND %0, %bb.1
               G_BR %bb.2
             bb.1:
               G_RETURN %3
             bb.2:
               G_RETURN %2"
        ));
        assert_eq!(func.block_of(find(&func, G_LOAD)), home, "{between}");
    }
}

/// Stores a counter in five elements that lie `stride` bytes apart.
fn fill_array(stride: i64) -> Function {
    shaped(&format!(
        "bb.0:
           %0:_(i64) = G_CONSTANT i64 2
           %1:_(i64) = G_CONSTANT i64 1
           %2:_(i64) = G_CONSTANT i64 7
           %3:_(i64) = G_CONSTANT i64 {stride}
           %4:_(p0) = G_ARGUMENTS
           G_BR %bb.1
         bb.1:
           %5:_(i64) = G_PHI %0, %bb.0, %6, %bb.1
           %6:_(i64) = G_ADD %5, %1
           %7:_(i64) = G_MUL %5, %3
           %8:_(p0) = G_PTR_ADD %4, %7
           G_STORE %5, %8 :: (store (i64), align 1)
           %9:_(i1) = G_ICMP intpred(ult), %6, %2
           G_BRCOND %9, %bb.1
           G_BR %bb.2
         bb.2:
           G_RETURN"
    ))
}

#[test]
fn a_stride_that_no_access_can_scale_gets_a_pointer_of_its_own() {
    for (stride, source) in [(8, G_PTR_ADD), (16, G_PHI), (24, G_PHI), (-8, G_PHI)] {
        let func = fill_array(stride);
        let address = func.reg(find(&func, G_STORE), 1);
        assert_eq!(func.opcode(func.def(address).unwrap()), source, "a stride of {stride}");
    }
}

#[test]
fn a_counter_steps_below_the_last_use_of_its_old_value() {
    let func = fill_array(8);
    assert_eq!(func.next(find(&func, G_STORE)), Some(find(&func, G_ADD)));
}
