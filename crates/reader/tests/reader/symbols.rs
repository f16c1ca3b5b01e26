//! What a module says outside its function bodies.

use gisel_mir::module::{DataTarget, Linkage, SymbolKind, TlsModel, Visibility};
use gisel_mir::{Align, Module, Symbol};
use gisel_reader::Input;

use crate::bitcode;

fn in_both_forms(ir: &str) -> [Module; 2] {
    [ir.as_bytes(), &bitcode(ir)].map(|bytes| Input::read(bytes).unwrap().module)
}

#[test]
fn an_initialiser_becomes_bytes_and_references() {
    let ir = "@other = external global i8
              @table = constant { i8, i16, float, ptr }
                { i8 1, i16 -2, float 1.5, ptr getelementptr (i32, ptr @other, i64 3) }";
    for module in in_both_forms(ir) {
        let SymbolKind::Variable(table) = &module.symbols[1].kind else { panic!("{:?}", module.symbols[1]) };
        assert_eq!((table.size, table.is_constant), (16, true));
        assert_eq!(table.bytes[..8], [1, 0, 0xfe, 0xff, 0, 0, 0xc0, 0x3f]);
        let [pointer] = table.references[..] else { panic!("{:?}", table.references) };
        assert_eq!(
            (pointer.offset, pointer.size, pointer.target, pointer.addend),
            (8, 8, DataTarget::Symbol(Symbol(0)), 12)
        );
    }
}

#[test]
fn symbols_keep_their_names_and_properties() {
    let ir = r#"define linkonce_odr hidden void @"\01exact"() nounwind "target-cpu"="toy" { ret void }
                define available_externally void @elsewhere() { ret void }
                @"größe" = internal thread_local(initialexec) global i32 0, section ".mine", align 64"#;
    for module in in_both_forms(ir) {
        let [variable, function, elsewhere] = &module.symbols[..] else { panic!("{:?}", module.symbols) };
        assert_eq!(
            (&*variable.display_name(), variable.linkage, variable.dso_local),
            ("größe", Linkage::Internal, true)
        );
        assert_eq!(variable.thread_local, Some(TlsModel::InitialExec));
        assert_eq!((variable.section.as_deref(), variable.align), (Some(".mine"), Some(Align::of(64))));
        assert_eq!(
            (&*function.display_name(), function.linkage, function.visibility),
            ("exact", Linkage::Weak, Visibility::Hidden)
        );
        assert_eq!(function.attribute("target-cpu"), Some("toy"));
        assert!(function.attributes.as_ref().unwrap().no_unwind);
        assert!(function.is_defined() && !elsewhere.is_defined());
    }
}
