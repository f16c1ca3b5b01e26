//! The rows of the table of requests for IR: attributes, module flags, metadata and operand bundles.
//!
//! They cover what LLVM 15 to 22's x86, AArch64 and common code generators read, and what clang and rustc write.

use gisel_mir::request::{Table, hint, honoured, refused, warned};

/// The attributes that are keywords. Those that later releases dropped are here too.
#[rustfmt::skip]
pub static ATTRIBUTES: Table = Table::new("attribute", &[
    honoured("How a value is passed", &[
        "align", "alignstack", "byval", "elementtype", "inreg", "nest", "signext", "sret", "zeroext",
    ]),
    honoured("The shape of the frame and of the unwind table", &[
        "naked", "noredzone", "noreturn", "nounwind", "returns_twice", "uwtable",
    ]),
    honoured("The stack protector", &["ssp", "sspreq", "sspstrong"]),
    honoured("No `endbr64` at the entry, and `notrack` on a call", &["nocf_check"]),
    honoured("Calls go through the global offset table", &["nonlazybind"]),
    honoured("The function's calls are neither merged nor copied", &["noduplicate", "nomerge"]),
    honoured("Integer code uses no vector register", &["noimplicitfloat"]),
    honoured("The float environment is observed", &["strictfp"]),
    honoured("Less padding, no copied blocks, and calls for more copies and fills", &["minsize", "optsize"]),
    honoured("The section is `.text.unlikely.`, with less padding and no copied blocks, or `.text.hot.`", &[
        "cold", "hot",
    ]),
    honoured("What the [optimiser](optimizer.md) inlines, leaves alone and may assume", &[
        "alwaysinline", "nobuiltin", "noinline", "noipa", "null_pointer_is_valid", "optnone",
    ]),
    hint("A promise by the program, which only allows other code", &[
        "allocalign", "allockind", "allocptr", "allocsize", "argmemonly", "byref", "captures", "dead_on_return",
        "dead_on_unwind", "dereferenceable", "dereferenceable_or_null", "immarg", "inaccessiblemem_or_argmemonly",
        "inaccessiblememonly", "initializes", "memory", "mustprogress", "noalias", "nocallback", "nocapture",
        "nocreateundeforpoison", "nodivergencesource", "noext", "nofpclass", "nofree", "nonnull", "norecurse", "nosync",
        "noundef", "range", "readnone", "readonly", "returned", "speculatable", "vscale_range", "willreturn",
        "writable", "writeonly",
    ]),
    hint("It steers a pass that has run already", &[
        "coro_elide_safe", "coro_only_destroy_when_complete", "noprofile", "presplitcoroutine", "skipprofile",
    ]),
    hint("The sanitizers' checks are in the IR already", &[
        "disable_sanitizer_instrumentation", "nosanitize_bounds", "nosanitize_coverage", "sanitize_address",
        "sanitize_alloc_token", "sanitize_hwaddress", "sanitize_memory", "sanitize_numerical_stability",
        "sanitize_realtime", "sanitize_realtime_blocking", "sanitize_thread", "sanitize_type",
    ]),
    hint("It changes only how fast the code is", &[
        "builtin", "flatten", "inlinehint", "nooutline", "optdebug", "optforfuzzing",
    ]),
    hint("It allows less exact float results, and exact ones are among those", &["denormal_fpenv"]),
    hint("It has no effect on these targets", &["convergent", "hybrid_patchable", "jumptable"]),
    refused("Other languages' and systems' ways to pass a value", &[
        "inalloca", "preallocated", "swiftasync", "swifterror", "swiftself",
    ]),
    refused("Hardening that gisel lacks", &[
        "fn_ret_thunk_extern", "safestack", "sanitize_memtag", "shadowcallstack", "speculative_load_hardening",
    ]),
]);

/// Those of a defined function or variable.
#[rustfmt::skip]
pub static STRING_ATTRIBUTES: Table = Table::new("attribute", &[
    honoured("The processor, and the width of vector arguments", &[
        "target-cpu", "target-features", "min-legal-vector-width", "prefer-vector-width", "tune-cpu",
    ]),
    honoured("The shape of the frame", &["frame-pointer", "stackrealign"]),
    honoured("Stack probes, which are always inline", &[
        "probe-stack=inline-asm", "probe-stack=__rust_probestack", "stack-probe-size",
    ]),
    honoured("The least array that gets a stack protector", &["stack-protector-buffer-size"]),
    honoured("`bti`, and return addresses signed with key A or B", &[
        "branch-target-enforcement", "sign-return-address", "sign-return-address-key=a_key",
        "sign-return-address-key=b_key",
    ]),
    honoured("Calls and returns always pair, as a shadow stack needs", &["guarded-control-stack"]),
    honoured("No tail calls, no jump tables, or no `%fs` in an access to a thread-local variable", &[
        "disable-tail-calls", "no-jump-tables", "indirect-tls-seg-refs",
    ]),
    honoured("The section, from `#pragma clang section`", &[
        "bss-section", "data-section", "implicit-section-name", "relro-section", "rodata-section",
    ]),
    honoured("The optimiser assumes nothing of the C library's functions", &["no-builtins", "no-builtin-*"]),
    honoured("A warning about a larger frame", &["warn-stack-size"]),
    honoured("Calls of `mcount`, of `__cyg_profile_func_enter` and its kin, and on x86-64 of `__fentry__`", &[
        "fentry-call=true", "instrument-function-entry-inlined", "instrument-function-exit-inlined",
    ]),
    honoured("Up to 65,535 `nop`s after and before the entry, and a section that lists them", &[
        "patchable-function-entry", "patchable-function-entry-section", "patchable-function-prefix",
    ]),
    honoured("Registers are cleared before a return", &[
        "zero-call-used-regs=all", "zero-call-used-regs=all-arg", "zero-call-used-regs=all-gpr",
        "zero-call-used-regs=all-gpr-arg", "zero-call-used-regs=used", "zero-call-used-regs=used-arg",
        "zero-call-used-regs=used-gpr", "zero-call-used-regs=used-gpr-arg",
    ]),
    hint("It asks for nothing", &[
        "branch-protection-pauth-lr=false", "fentry-call=false", "function-instrument=xray-never",
        "use-soft-float=false", "zero-call-used-regs=skip",
    ]),
    hint("It only qualifies a request that is refused", &["xray-*"]),
    hint("It allows less exact float results, and exact ones are among those", &[
        "approx-func-fp-math", "denormal-fp-math", "denormal-fp-math-f32", "less-precise-fpmad", "no-infs-fp-math",
        "no-nans-fp-math", "no-signed-zeros-fp-math", "no-trapping-math", "reciprocal-estimates", "unsafe-fp-math",
    ]),
    hint("It allows less alignment or fewer probes, and more do no harm", &["no-realign-stack", "no-stack-arg-probe"]),
    hint("It changes only how fast the code is", &["nooutline"]),
    hint("It steers a pass that has run already", &[
        "alloc-family", "alloc-variant-zeroed", "cfi-canonical-jump-table", "coro*", "fmv-features",
        "function-inline-*", "hwasan-abi",
        "inline-max-stacksize", "instrument-function-entry", "instrument-function-exit",
        "llvm.assume", "modular-format", "no-inline-line-tables", "no_sanitize_thread", "objc_*", "omp_*",
        "profile-sample-accurate", "sample-profile-suffix-elision-policy", "sanitize_thread_no_checking_at_run_time",
        "thinlto-internalize", "thunk", "use-sample-profile", "vector-function-abi-variant", "_ZGV*",
    ]),
    hint("It has no effect on these targets", &[
        "allow_direct_access_in_hot_patch_function", "backchain", "guard_nocf", "loader-replaceable",
        "marked_for_windows_hot_patching", "packed-stack", "safeseh", "save-reg-params", "toc-data",
        "uniform-work-group-size", "wasm-*",
    ]),
    refused("Hardening that gisel lacks", &[
        "aarch64-jump-table-hardening", "branch-protection-pauth-lr", "ptrauth-*", "sign-return-address-key",
        "zero-call-used-regs",
    ]),
    refused("A stack that a routine of the program's own grows or probes", &["probe-stack", "split-stack"]),
    refused("Other hooks for profilers and for patching", &[
        "fentry-call", "function-instrument", "mnop-mcount", "mrecord-mcount", "patchable-function",
        "xray-instruction-threshold",
    ]),
    refused("Other sets of preserved registers", &["no_callee_saved_registers", "no_caller_saved_registers"]),
    refused("Floats in integer registers", &["use-soft-float"]),
    refused("SME's state", &["aarch64_*"]),
]);

/// The string attributes of a call or of its callee that concern the caller.
#[rustfmt::skip]
pub static CALL_ATTRIBUTES: Table = Table::new("attribute of a call", &[
    honoured("A call that survives is an error, or a warning", &["dontcall-error", "dontcall-warn"]),
    honoured("A trap calls this function", &["trap-func-name"]),
    refused("The callee preserves no register", &["no_callee_saved_registers"]),
    refused("The callee needs SME's state", &[
        "aarch64_in_*", "aarch64_inout_*", "aarch64_out_*", "aarch64_preserves_*", "aarch64_pstate_sm_enabled",
        "aarch64_pstate_za_shared",
    ]),
]);

#[rustfmt::skip]
pub static MODULE_FLAGS: Table = Table::new("module flag", &[
    honoured("The small code model, and code for an executable", &["Code Model=1", "PIE Level"]),
    honoured("Calls to the runtime library go through the global offset table", &["RtLibUseGOT"]),
    honoured("The optimiser does not look into a definition that the loader may replace", &["SemanticInterposition"]),
    honoured("Branch protection, and its note for the linker", &[
        "branch-target-enforcement", "cf-protection-branch", "cf-protection-return", "guarded-control-stack",
        "sign-return-address", "sign-return-address-all", "sign-return-address-with-bkey",
    ]),
    honoured("Where the stack protector's guard is", &[
        "stack-protector-guard", "stack-protector-guard-offset", "stack-protector-guard-reg",
        "stack-protector-guard-symbol",
    ]),
    honoured("The stack's alignment on x86-64, and its probes on AArch64", &[
        "override-stack-alignment", "probe-stack", "stack-probe-size",
    ]),
    hint("It asks for nothing", &[
        "aarch64-elf-pauthabi-version=0", "branch-protection-pauth-lr=0", "CodeView=0", "DWARF64=0",
        "function_return_thunk_extern=0", "kcfi=0", "ptrauth-elf-got=0", "ptrauth-sign-personality=0",
        "target-abi=", "target-abi=aapcs", "float-abi=hard",
    ]),
    hint("The functions' attributes or the symbols say the same", &[
        "direct-access-external-data", "frame-pointer", "PIC Level", "uwtable",
    ]),
    hint("It only qualifies a request that is refused", &[
        "aarch64-elf-pauthabi-platform", "indirect_branch_cs_prefix", "kcfi-*", "Large Data Threshold",
        "Objective-C*", "Swift*",
    ]),
    honoured("The version of [DWARF](debugging.md), from 2 to 5", &["Dwarf Version"]),
    hint("All releases that gisel reads have one version of debug metadata", &["Debug Info Version"]),
    hint("It picks among forms of debug information that debuggers read alike", &["debugger-tuning"]),
    hint("It changes only how fast the code is", &["CG Profile", "CSProfileSummary", "ProfileSummary", "SkipRaxSetup"]),
    hint("It steers a pass that has run already, or link-time optimisation", &[
        "CFI Canonical Jump Tables", "cfi-normalize-integers", "Cross-DSO CFI", "debug-info-assignment-tracking",
        "EnableSplitLTOUnit", "EnableValueProfiling", "LTOPostLink", "MemProfProfileFilename", "nosanitize_*", "openmp",
        "openmp-device", "StrictVTablePointers*", "ThinLTO", "UnifiedLTO", "Unique Source File Identifier",
        "Virtual Function Elim", "wchar_size",
    ]),
    hint("It has no effect on these targets", &[
        "cfguard", "CodeViewGHash", "darwin.*", "eh-asynch", "ehcontguard", "import-call-optimization", "MaxTLSAlign",
        "min_enum_size", "ms-kernel", "NumRegisterParameters", "RegCallv4", "SDK Version", "SmallDataLimit",
        "winx64-eh-unwindv2",
    ]),
    warned("Debug information is 32-bit DWARF", &["CodeView", "DWARF64"]),
    refused("Other code models and ABIs", &["Code Model", "float-abi", "target-abi"]),
    refused("Hardening that gisel lacks", &[
        "aarch64-elf-pauthabi-version", "branch-protection-pauth-lr", "function_return_thunk_extern", "kcfi",
        "ptrauth-elf-got", "ptrauth-sign-personality",
    ]),
    refused("Objective-C's image information", &["Objective-C Image Info Section"]),
]);

#[rustfmt::skip]
pub static NAMED_METADATA: Table = Table::new("named metadata", &[
    honoured("Debug information and module flags", &["llvm.dbg.cu", "llvm.module.flags"]),
    honoured("`.comment` and `.GCC.command.line`", &["llvm.ident", "llvm.commandline"]),
    honoured("`.deplibs` and `.linker-options`", &["llvm.dependent-libraries", "llvm.linker.options"]),
    hint("It steers a pass that has run already", &[
        "llvm.asan.globals", "llvm.debugify", "llvm.embedded.objects", "llvm.errno.tbaa", "llvm.gcov",
        "llvm.mir.debugify", "llvm.tysan.globals",
    ]),
    hint("It only lists the global register variables", &["llvm.named.register.*"]),
    hint("It is the front end's own", &["*"]),
    warned("Tables for profilers, and any other that is named as LLVM's", &["llvm.*"]),
]);

/// Those of instructions, functions and variables.
#[rustfmt::skip]
pub static ATTACHMENTS: Table = Table::new("metadata", &[
    honoured("Debug information", &["dbg", "DIAssignID"]),
    honoured("Branch weights, and what is known of an access", &[
        "invariant.load", "nontemporal", "prof", "unpredictable",
    ]),
    honoured("The hash that `-fsanitize=function` checks", &["func_sanitize"]),
    honoured("A variable's section is kept with another, or left out of the program", &["associated", "exclude"]),
    honoured("The symbol's address is read from the global offset table", &["absolute_symbol"]),
    hint("A promise by the program, which only allows other code", &[
        "alias.scope", "align", "callback", "callees", "captures", "dereferenceable", "dereferenceable_or_null",
        "fpmath", "invariant.group", "llvm.access.group", "llvm.mem.parallel_loop_access", "make.implicit", "mmra",
        "noalias", "noalias.addrspace", "nofree", "nonnull", "noundef", "range", "tbaa", "tbaa.struct",
    ]),
    hint("It changes only how fast the code is", &["irr_loop", "llvm.loop", "section_prefix"]),
    hint("It steers a pass that has run already, or link-time optimisation", &[
        "alloc_token", "annotation", "callee_type", "callsite", "coro.outside.frame", "guid", "memprof",
        "nosanitize", "type", "vcall_visibility",
    ]),
    hint("It has no effect on these targets", &["heapallocsite", "implicit.ref", "llvm.preserve.access.index"]),
    hint("It is the front end's own, and the IR's rules let any pass drop it", &["srcloc", "*"]),
    refused("A section's type and entry size", &["elf_section_properties"]),
    refused("Kernel control-flow integrity, and tables of addresses for sanitizers", &["kcfi_type", "pcsections"]),
]);

#[rustfmt::skip]
pub static BUNDLES: Table = Table::new("operand bundle", &[
    refused("Every one, except on `llvm.assume`, where it is a promise", &["*"]),
]);

/// What a variable's or function's own line of IR can ask for, apart from linkage and attributes.
#[rustfmt::skip]
pub static PROPERTIES: Table = Table::new("symbol property", &[
    honoured("Placement", &["align", "code_model", "comdat", "section"]),
    honoured("Data before a function, and its personality routine", &["personality", "prefix"]),
    honoured("The optimiser does not take the variable's value from its initialiser", &["externally_initialized"]),
    hint("The sanitizers' checks are in the IR already", &[
        "no_sanitize_address", "no_sanitize_hwaddress", "sanitize_address_dyninit",
    ]),
    hint("It changes only how fast the code is", &["prefalign"]),
    hint("It has no effect on these targets", &["dllexport", "dllimport"]),
    honoured("These collectors ask for nothing but statepoints and roots, which are refused", &[
        "gc=coreclr", "gc=shadow-stack", "gc=statepoint-example",
    ]),
    refused("Other garbage collectors, code before the prologue, partitions and tagged variables", &[
        "gc", "partition", "prologue", "sanitize_memtag",
    ]),
]);

pub static ALL: [&Table; 8] = [
    &ATTRIBUTES,
    &STRING_ATTRIBUTES,
    &CALL_ATTRIBUTES,
    &MODULE_FLAGS,
    &NAMED_METADATA,
    &ATTACHMENTS,
    &BUNDLES,
    &PROPERTIES,
];

/// Fails on a request that `table` refuses or lacks.
pub(crate) fn admit(table: &Table, name: &str, value: &str) -> crate::error::Result<()> {
    match table.verdict(name, value) {
        None | Some(gisel_mir::request::Verdict::Refused) => {
            bail!("unsupported: the {} `{}`", table.subject, name.escape_debug())
        }
        Some(_) => Ok(()),
    }
}
