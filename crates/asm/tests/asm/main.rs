//! Expressions, directives and macros, in a made-up dialect.

mod dialect;

use gisel_asm::{Outcome, Program};
use gisel_emit::assembled::{Assembled, Definition, Referred, Site};
use gisel_emit::elf_constants::*;
use gisel_mir::module::{Linkage, Visibility};

use dialect::{LONG, NOP, PUSH, SHORT, Toy};

fn assemble(text: &str) -> Outcome<Assembled> {
    Program::of_module(&Toy, text, &[])?.finish(None)
}

/// The bytes of the first section.
fn bytes(text: &str) -> Vec<u8> {
    assemble(text).unwrap_or_else(|fault| panic!("{text}: {fault}")).pieces[0].code.bytes().to_vec()
}

#[test]
fn expressions_follow_the_gnu_rules() {
    let mut program = Program::of_module(&Toy, "", &[]).unwrap();
    for (text, value) in [
        ("0x1F + 0b101 + 017 + 'a'", 31 + 5 + 15 + 97),
        ("10 - 3 - 2", 5),
        ("(1 + 2) * 3", 9),
        // Unlike in C, shifts and bitwise operators bind more tightly than sums.
        ("1 + 1 << 4", 17),
        ("1 + 2 & 2", 3),
        ("-7 / 2", -3),
        ("-7 % 2", -1),
        ("~5", -6),
        ("!5", 0),
        ("1 < 2", -1),
        ("2 && 3", 1),
        ("0xffffffffffffffff", -1),
    ] {
        assert_eq!(program.constant(text), Ok(value), "{text}");
    }
}

#[test]
fn data_directives_give_their_bytes() {
    assert_eq!(bytes(".byte -128, 255; .short 0x102; .long -2"), [0x80, 0xff, 2, 1, 0xfe, 0xff, 0xff, 0xff]);
    assert_eq!(bytes(r#".ascii "a;#,\n\101\x42"; .asciz "é""#), "a;#,\nABé\0".as_bytes());
    assert_eq!(bytes(".uleb128 300; .sleb128 -129"), [0xac, 0x02, 0xff, 0x7e]);
    assert_eq!(bytes(".float 1.5"), [0, 0, 0xc0, 0x3f]);
    assert_eq!(bytes(".skip 2, 7; .fill 2, 2, 0x102; .org 8, 9"), [7, 7, 2, 1, 2, 1, 9, 9]);
    assert_eq!(bytes(".byte 1; .p2align 2; .byte 2; .balign 2, 7; .balign 16,,3"), [1, NOP, NOP, NOP, 2, 7]);
}

#[test]
fn comments_and_crlf_are_skipped() {
    assert_eq!(bytes("push 1 # push 2\r\n/* push 3\r\n */ PUSH 4 // push 5"), [PUSH, 1, PUSH, 4]);
}

#[test]
fn a_name_has_the_value_that_it_was_last_given() {
    assert_eq!(bytes("n = 1; .byte n; .set n, n + 1; .byte n, later; later = 9"), [1, 2, 9]);
}

#[test]
fn distances_count_each_jump_at_its_final_size() {
    assert_eq!(bytes("1: jump 1f; push 1f - 1b; 1: jump 1b"), [SHORT, 2, PUSH, 4, SHORT, 0xfe]);
    assert_eq!(bytes("start: jump end; .byte end - start; .skip 127; end:")[..6], [LONG, 128, 0, 0, 0, 133]);
}

#[test]
fn macros_take_arguments_by_position_name_and_default() {
    let pair = r".macro pair first, second=9; .byte \first, \second; .endm";
    assert_eq!(
        bytes(&format!("{pair}; pair 1; pair 2 3; pair second=4, first=5; pair 1 + 5, 7")),
        [1, 9, 2, 3, 5, 4, 6, 7]
    );
    assert_eq!(bytes(r".macro tail first, rest:vararg; .byte \rest; .endm; tail 1, 2, 3"), [2, 3]);
    assert_eq!(
        bytes(r".macro down n; .ifeq \n; .exitm; .endif; .byte \n; down \n-1; .endm; down 3; .byte 8"),
        [3, 2, 1, 8]
    );
}

#[test]
fn loops_and_conditions_nest() {
    assert_eq!(bytes(r".rept 2; .irpc digit, 12; .byte \digit\()0; .endr; .endr"), [10, 20, 10, 20]);
    let choice = r".if \n == 1; .byte 10; .elseif \n == 2; .byte 20; .else; .byte 30; .endif";
    assert_eq!(bytes(&format!(".irp n, 2, 3, 1; {choice}; .endr")), [20, 30, 10]);
}

#[test]
fn a_section_goes_on_where_it_was_left() {
    let text = r#".byte 1; .pushsection .mine, "aw"; .byte 2; .popsection; .byte 3; .section .mine, "aw"; .byte 4"#;
    let pieces = assemble(text).unwrap().pieces;
    let found: Vec<_> =
        pieces.iter().map(|piece| (&*piece.section.name, piece.section.flags, piece.code.bytes())).collect();
    assert_eq!(found, [(".text", SHF_ALLOC | SHF_EXECINSTR, &[1, 3][..]), (".mine", SHF_ALLOC | SHF_WRITE, &[2, 4])]);
}

#[test]
fn what_another_object_may_define_is_left_to_the_linker() {
    let fixups = assemble(".weak near; near: jump near; .quad far + 8; .long far - .").unwrap().fixups;
    let found: Vec<_> =
        fixups.into_iter().map(|fixup| (fixup.offset, fixup.kind, fixup.target, fixup.addend)).collect();
    let name = |text: &str| Referred::Name(text.into());
    assert_eq!(
        found,
        [(1, R_X86_64_PLT32, name("near"), -4), (5, R_X86_64_64, name("far"), 8), (13, R_X86_64_PC32, name("far"), 0)]
    );
}

#[test]
fn all_that_is_said_of_a_name_is_declared() {
    let text = ".byte 0; .globl f; .hidden f; .type f, @function; f: jump 1f; 1: push 0; .size f, . - f";
    let [said] = &assemble(text).unwrap().declarations[..] else { panic!("only f has a name") };
    assert_eq!((&*said.name, said.linkage, said.visibility), ("f", Some(Linkage::External), Some(Visibility::Hidden)));
    assert_eq!((said.kind, said.size), (Some(STT_FUNC), Some(4)));
    assert!(matches!(said.definition, Some(Definition::At(Referred::Start(Site::Piece(0)), 1))), "{said:?}");
}

#[test]
fn a_function_starts_with_the_constants_of_its_module_and_ends_in_its_code() {
    let mut program = Program::for_function(&Toy, "limit = 6 * 7", &[]).unwrap();
    assert_eq!(program.constant("limit"), Ok(42));
    assert_eq!(program.read_statement(".data"), Err("it ends in another section than it began in".into()));
}

#[test]
fn a_fill_is_kept_after_a_jump() {
    assert_eq!(bytes("jump 1f; 1: .byte 1; .balign 8, 0xcc")[3..], [0xCC; 5]);
}

#[test]
fn exitm_leaves_the_innermost_loop() {
    assert_eq!(bytes(".macro m; .rept 2; .byte 1; .exitm; .endr; .byte 2; .endm; m"), [1, 2]);
}

#[test]
fn the_rest_of_the_arguments_keeps_its_text() {
    assert_eq!(bytes(r#".macro m n, r:vararg; .byte \n; .ascii "\r"; .endm; m 1 + 1, a b,c"#), b"\x02a b,c");
}

#[test]
fn a_fault_is_reported_with_its_statement() {
    for (text, fault) in [
        ("push 1; pop", "unknown instruction 'pop', in `pop`"),
        (".byte 256", "256 does not fit, in `.byte 256`"),
        (".byte 1f - .; .skip 300; 1:", "301 does not fit, in `.byte 1f - .`"),
        (".byte (1", "cannot read the expression '(1', in `.byte (1`"),
        (".skip 1 / 0", "'1 / 0' is not a constant that is known here, in `.skip 1 / 0`"),
        (".quad a * b", "the value cannot be expressed in an object, in `.quad a * b`"),
        ("a: push 1; a: push 2", "'a' is defined already, in `a: push 2`"),
        (".equiv a, 1; .equiv a, 2", "'a' is defined already, in `.equiv a, 2`"),
        (".macro m a:req; .endm; m", "the macro needs a value for 'a', in `m`"),
        ("jump 1f", "no label with that number follows, in `jump 1f`"),
        (".rept 2; push 1", "its .endr is missing, in `.rept 2`"),
        (".macro m; m; .endm; m", "macros and loops nest too deeply or repeat too often, in `m`"),
        (".skip 1 << 40", "the text makes more than 268435456 bytes, in `.skip 1 << 40`"),
        (".byte 1, 2; .org 1", "it moves backward, in `.org 1`"),
        (".bss; .byte 1", "the section .bss can hold only zeros"),
    ] {
        assert_eq!(assemble(text).err().as_deref(), Some(fault));
    }
}
