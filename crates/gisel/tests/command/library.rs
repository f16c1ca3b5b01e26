use std::sync::atomic::{AtomicI64, Ordering};

use gisel::{Compiler, ErrorKind, OptLevel, Options, Symbols};

#[test]
fn errors_have_kinds() {
    let mut compiler = Compiler::new(Options::new());
    assert_eq!(compiler.object(b"define").unwrap_err().kind(), ErrorKind::Input);
    assert_eq!(compiler.object(b"target triple = \"m68k\"").unwrap_err().kind(), ErrorKind::Options);
    let refused = compiler.object(b"define void @f() safestack {\n ret void\n}").unwrap_err();
    assert_eq!((refused.kind(), refused.function()), (ErrorKind::Unsupported, Some("f")));
    // SAFETY: the module has no code.
    let unlinked = unsafe { compiler.load(b"@far = external global i8\n@near = global ptr @far", &Symbols::new()) };
    assert_eq!(unlinked.unwrap_err().kind(), ErrorKind::Link);
}

#[test]
fn a_reused_compiler_gives_what_a_new_one_does() {
    let module = |target| format!("target triple = \"{target}-linux-gnu\"\n{}", crate::EXAMPLE);
    for level in [OptLevel::O0, OptLevel::O2] {
        let new = || Compiler::new(Options::new().opt_level(level));
        let mut reused = new();
        for target in ["x86_64", "aarch64", "x86_64"] {
            assert!(reused.object(b"define void @f() {\n %x = add i8 %y, 1\n ret void\n}").is_err());
            let module = module(target);
            assert_eq!(reused.object(module.as_bytes()).unwrap(), new().object(module.as_bytes()).unwrap());
        }
    }
}

#[test]
fn loaded_code_shares_variables_with_the_host_until_it_is_dropped() {
    static STATE: AtomicI64 = AtomicI64::new(0);
    let ir = b"@state = external dso_local global i64
        @own = global i64 5
        @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @begin, ptr null }]
        @llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @end, ptr null }]
        define internal void @begin() {\n store i64 1, ptr @state\n ret void\n}
        define internal void @end() {\n %own = load i64, ptr @own\n store i64 %own, ptr @state\n ret void\n}";
    let mut symbols = Symbols::new();
    symbols.define("state", STATE.as_ptr().cast());
    // SAFETY: the module only stores to `STATE`, and `own` is an `i64`.
    unsafe {
        let loaded = Compiler::new(Options::new()).load(ir, &symbols).unwrap();
        assert_eq!((STATE.load(Ordering::Relaxed), loaded.address("begin")), (1, None));
        *loaded.address("own").unwrap().cast::<i64>().cast_mut() += 2;
    }
    assert_eq!(STATE.load(Ordering::Relaxed), 7);
}

#[test]
fn the_hosts_panics_unwind_through_loaded_code() {
    extern "C-unwind" fn give_up() {
        std::panic::resume_unwind(Box::new(3u8));
    }
    let ir = b"define i32 @through(ptr %callee) {\n call void %callee()\n ret i32 1\n}";
    // SAFETY: the module has no constructors, and the function has this type.
    let caught = unsafe {
        let loaded = Compiler::new(Options::new()).load(ir, &Symbols::new()).unwrap();
        let through: extern "C-unwind" fn(extern "C-unwind" fn()) -> i32 = loaded.function("through").unwrap();
        std::panic::catch_unwind(|| through(give_up))
    };
    assert_eq!(caught.unwrap_err().downcast_ref(), Some(&3u8));
}
