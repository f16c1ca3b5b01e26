//! The tables and the selector that `Toy.td` gives.

use gisel_opcodes::Props;
use gisel_rules::{Target, import, rust};
use gisel_tablegen::Result;

/// Adds `more` to the target, from line 2 of `mine.td` on. An error is its line and its message.
fn with_toy<T>(more: &str, generate: impl Fn(&Target) -> Result<T>) -> Result<T, (u32, String)> {
    let loader = rust::loader().embed("Toy.td", include_str!("Toy.td"));
    let records = loader.load_text("mine.td", &format!("include \"Toy.td\"\n{more}")).unwrap();
    let generated = Target::new(&records).and_then(|target| generate(&target));
    generated.map_err(|error| (error.position().unwrap().line, error.message().to_owned()))
}

/// Spaces and last commas mean nothing in Rust, so they are left out of the comparison.
fn assert_has(code: &str, wanted: &str) {
    let bare = |text: &str| text.replace([' ', '\n'], "").replace(",]", "]");
    assert!(bare(code).contains(&bare(wanted)), "{wanted} is not in\n{code}");
}

#[test]
fn an_instruction_is_described_by_its_record() {
    let code = with_toy("", rust::instructions).unwrap();
    for (name, shape, props, constraints, implicit) in [
        ("ADD", "0=00?*", Props::COMMUTATIVE | Props::WRITES_FLAGS, "Tied(1)", ""),
        ("SHIFT", "0=00?*", Props::empty(), "Early, Any, Fixed(PhysReg(1))", ""),
        ("ADD_SMALL", "0=0??*", Props::empty(), "", ""),
        ("TO_FLOAT", "1=0?*", Props::empty(), "", ""),
        ("PUSH", "=0?*", Props::STORES | Props::NEEDS_FRAME, "", "PhysReg(120)"),
    ] {
        let description = format!(
            "name: {name:?}, shape: Shape({shape:?}), props: Props::from_bits_retain({:#x}),
             constraints: &[{constraints}], implicit_uses: &[{implicit}], implicit_defs: &[{implicit}]",
            props.bits()
        );
        assert_has(&code, &description);
    }
    assert_has(&code, "const SHIFT: Opcode = Opcode::of_target(1);");
}

#[test]
fn a_class_keeps_the_order_of_its_registers() {
    let code = with_toy("", rust::instructions).unwrap();
    assert_has(&code, r#"ClassDesc::new("General", &[SimpleType::I32], &[PhysReg(2), PhysReg(0), PhysReg(1)])"#);
    assert_has(&code, r#"ClassDesc::new("Float", &[SimpleType::F32], &[PhysReg(32), PhysReg(33)])"#);
}

#[test]
fn features_imply_what_theirs_imply() {
    let features = r#"def A : SubtargetFeature<"a">;
                      def B : SubtargetFeature<"b", [A]>;
                      def Apart : SubtargetFeature<"apart">;
                      def C : SubtargetFeature<"c", [B]>;
                      def : Processor<"middle", [B, Apart]>;"#;
    let code = with_toy(features, rust::instructions).unwrap();
    assert_has(&code, r#"name: "c", bit: feature::C, implied: 0xb }"#);
    assert_has(&code, r#"("middle", 0x7)"#);
}

#[test]
fn a_register_that_the_allocators_cannot_follow_is_refused() {
    let fault = |more| with_toy(more, rust::instructions).unwrap_err();
    assert_eq!(
        fault("def DIVIDE : Inst<(outs), (ins)> { let Defs = [R2]; }"),
        (2, "'R2' cannot be implicit; make it an operand, in a class of its own".into())
    );
    assert_eq!(fault(r#"def R9 : Register<"r9", 127>;"#), (2, "a register's number must be below 127".into()));
}

const ADD: &str = "def : Pat<(add General:$a, General:$b), (ADD $a, $b)>;";

#[test]
fn patterns_are_typed_commuted_and_tried_from_the_largest() {
    let fused = "def : Pat<(add (mul General:$a, General:$b), General:$c), (MULTIPLY_ADD $a, $b, $c)>;";
    let sources = with_toy(&format!("{ADD}\n{fused}"), |target| {
        let patterns = import(target)?.patterns;
        Ok(patterns.iter().map(|pattern| pattern.source.display(&target.types).to_string()).collect::<Vec<_>>())
    });
    assert_eq!(
        sources.unwrap(),
        [
            "(add:i32 (mul:i32 General:i32:$a, General:i32:$b), General:i32:$c)",
            "(add:i32 General:i32:$c, (mul:i32 General:i32:$a, General:i32:$b))",
            "(add:i32 General:i32:$a, General:i32:$b)"
        ]
    );
}

#[test]
fn the_selector_sends_each_opcode_of_a_node_to_its_rules() {
    let code = with_toy(ADD, rust::selector).unwrap();
    assert_has(&code, "op::G_ADD | op::G_PTR_ADD => select_g_add(s, i), _ => false");
    assert_has(&code, "at mine.td:2\"");
}

#[test]
fn a_pattern_that_can_never_apply_is_refused() {
    let swapped = "def : Pat<(add General:$a, General:$b), (ADD $b, $a)>;";
    for (more, line, wanted) in [
        (&*format!("{ADD}\n{swapped}"), 3, "an earlier pattern always matches before (add"),
        ("def : Pat<(add General:$a, Float:$b), (ADD $a, $b)>;", 2, "no type meets all that is asked of (add"),
        ("def : Pat<(add General:$a, General:$b), (ADD $a, $c)>;", 2, "$c is not in the source pattern"),
        ("def : Pat<(add General:$a, General:$b), (ADD $a)>;", 2, "too few for 'ADD'"),
    ] {
        let fault = with_toy(more, rust::selector).unwrap_err();
        assert!(fault.0 == line && fault.1.contains(wanted), "{more}: {fault:?}");
    }
}
