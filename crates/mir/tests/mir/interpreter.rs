//! Results, poison, undefined behaviour and refinement.

use gisel_mir::interpret::{Options, RefinementError, Stop, Value, check_refinement, run};
use gisel_mir::{Function, Type};

use crate::{SUM, parse};

/// The bits that `func` returns, or `None` for poison.
fn result(func: &Function, ty: Type, arguments: &[u128]) -> Result<Option<u128>, Stop> {
    let arguments: Vec<_> = arguments.iter().map(|&bits| Value::splat(ty, bits)).collect();
    Ok(run(func, &arguments, 0)?.last().unwrap().values[0].lanes()[0])
}

fn on_bytes(operation: &str) -> Function {
    parse(&format!("bb.0:\n%0:_(i8), %1:_(i8) = G_ARGUMENTS\n%2:_(i8) = {operation} %0, %1\nG_RETURN %2"))
}

#[test]
fn a_loop_runs_until_it_ends_or_is_out_of_steps() {
    assert_eq!(result(&parse(SUM), Type::I32, &[10]), Ok(Some(45)));
    assert_eq!(result(&parse(SUM), Type::I32, &[50_000]), Err(Stop::OutOfSteps));
}

#[test]
fn operations_wrap_saturate_or_give_poison() {
    for (operation, arguments, expected) in [
        ("G_ADD", [200, 100], Some(44)),
        ("nuw G_ADD", [200, 100], None),
        ("nsw G_ADD", [200, 100], Some(44)),
        ("G_SADDSAT", [100, 100], Some(127)),
        ("G_SDIV", [0xf9, 2], Some(0xfd)),
        ("exact G_SDIV", [0xf9, 2], None),
        ("G_ASHR", [0x80, 7], Some(0xff)),
        ("G_ASHR", [0x80, 8], None),
        ("G_ROTL", [0x81, 9], Some(3)),
    ] {
        assert_eq!(result(&on_bytes(operation), Type::I8, &arguments), Ok(expected), "{operation} {arguments:?}");
    }
}

#[test]
fn a_division_that_may_trap_is_undefined() {
    for arguments in [[1, 0], [0x80, 0xff]] {
        assert!(matches!(result(&on_bytes("G_SDIV"), Type::I8, &arguments), Err(Stop::Undefined(_))), "{arguments:?}");
    }
}

#[test]
fn memory_is_little_endian() {
    let func = parse(
        "bb.0:
         %0:_(i64), %1:_(p0) = G_ARGUMENTS
         G_STORE %0, %1 :: (store (i64))
         %2:_(i64) = G_SEXTLOAD %1 :: (load (i8))
         G_RETURN %2",
    );
    assert_eq!(result(&func, Type::I64, &[0x1280, 0x8000]), Ok(Some(0xffff_ffff_ffff_ff80)));
}

#[test]
fn a_refinement_may_drop_poison_but_not_add_it_or_change_a_value() {
    let check = |before, after| check_refinement(&on_bytes(before), &on_bytes(after), &Options::default());
    assert_eq!(check("nsw G_ADD", "G_ADD"), Ok(100));
    assert_eq!(check("disjoint G_OR", "G_XOR"), Ok(100));
    assert!(matches!(check("G_ADD", "nsw G_ADD"), Err(RefinementError::Mismatch(_))));
    assert!(matches!(check("G_OR", "G_XOR"), Err(RefinementError::Mismatch(_))));
}
