//! How textual IR spells the kinds, fields and constants of debug information.

use std::sync::LazyLock;

use gimli::{DwAte, DwLang, DwOp, DwTag};
use gisel_mir::debug::{Field, Kind};
use rustc_hash::FxHashMap;

pub fn kind(name: &[u8]) -> Kind {
    use Kind::*;
    match name {
        b"DILocation" => Location,
        b"DIExpression" => Expression,
        b"DIFile" => File,
        b"DICompileUnit" => CompileUnit,
        b"DISubprogram" => Subprogram,
        b"DILexicalBlock" => LexicalBlock,
        b"DILexicalBlockFile" => LexicalBlockFile,
        b"DINamespace" => Namespace,
        b"DIBasicType" => BasicType,
        b"DIDerivedType" => DerivedType,
        b"DICompositeType" => CompositeType,
        b"DISubroutineType" => SubroutineType,
        b"DISubrange" => Subrange,
        b"DIEnumerator" => Enumerator,
        b"DITemplateTypeParameter" => TemplateTypeParameter,
        b"DITemplateValueParameter" => TemplateValueParameter,
        b"DIGlobalVariable" => GlobalVariable,
        b"DIGlobalVariableExpression" => GlobalVariableExpression,
        b"DILocalVariable" => LocalVariable,
        b"DILabel" => Label,
        b"DIImportedEntity" => ImportedEntity,
        b"DIMacro" => Macro,
        b"DIMacroFile" => MacroFile,
        _ => Other,
    }
}

/// The field of this name, if the back end reads it.
pub fn field(kind: Kind, name: &[u8]) -> Option<Field> {
    use Field::*;
    Some(match name {
        // These are of another type than their namesakes.
        b"flags" if kind == Kind::CompileUnit => CommandLine,
        b"type" if matches!(kind, Kind::Macro | Kind::MacroFile) => MacroType,
        b"discriminator" if kind != Kind::CompositeType => return None,
        b"tag" => Tag,
        b"line" => Line,
        b"column" => Column,
        b"scopeLine" => ScopeLine,
        b"size" => Size,
        b"align" => Align,
        b"offset" => Offset,
        b"encoding" => Encoding,
        b"flags" => Flags,
        b"spFlags" => SpFlags,
        b"language" => Language,
        b"emissionKind" => EmissionKind,
        b"arg" => Arg,
        b"virtualIndex" => VirtualIndex,
        b"isLocal" => IsLocal,
        b"isDefinition" => IsDefinition,
        b"isOptimized" => IsOptimized,
        b"isUnsigned" => IsUnsigned,
        b"exportSymbols" => ExportSymbols,
        b"name" => Name,
        b"linkageName" => LinkageName,
        b"filename" => Filename,
        b"directory" => Directory,
        b"checksumkind" => ChecksumKind,
        b"checksum" => Checksum,
        b"nameTableKind" => NameTableKind,
        b"macros" => Macros,
        b"nodes" => Nodes,
        b"producer" => Producer,
        b"scope" => Scope,
        b"file" => File,
        b"type" => Type,
        b"baseType" => BaseType,
        b"elements" => Elements,
        b"types" => Types,
        b"templateParams" => TemplateParams,
        b"discriminator" => Discriminator,
        b"extraData" => ExtraData,
        b"vtableHolder" | b"containingType" => VtableHolder,
        b"declaration" => Declaration,
        b"unit" => Unit,
        b"inlinedAt" => InlinedAt,
        b"count" => Count,
        b"lowerBound" => LowerBound,
        b"value" => Value,
        b"var" => Var,
        b"expr" => Expr,
        b"entity" => Entity,
        b"enums" => Enums,
        b"retainedTypes" => RetainedTypes,
        b"retainedNodes" => RetainedNodes,
        b"globals" => Globals,
        b"imports" => Imports,
        _ => return None,
    })
}

/// A field that is not zero when it is left out.
pub fn default(kind: Kind) -> Option<(Field, u64)> {
    match kind {
        Kind::BasicType => Some((Field::Tag, gimli::DW_TAG_base_type.0.into())),
        Kind::TemplateValueParameter => Some((Field::Tag, gimli::DW_TAG_template_value_parameter.0.into())),
        Kind::GlobalVariable => Some((Field::IsDefinition, 1)),
        _ => None,
    }
}

/// The constants that are LLVM's and not DWARF's.
#[rustfmt::skip]
const OWN_CONSTANTS: &[(&str, u64)] = &[
    ("false", 0), ("true", 1), ("NoDebug", 0), ("FullDebug", 1), ("LineTablesOnly", 2), ("DebugDirectivesOnly", 3),
    ("Default", 0), ("GNU", 1), ("None", 2), ("Apple", 3), ("CSK_MD5", 1), ("CSK_SHA1", 2), ("CSK_SHA256", 3),
    ("DW_MACINFO_define", 1), ("DW_MACINFO_undef", 2), ("DW_MACINFO_start_file", 3), ("DW_MACINFO_end_file", 4),
    ("DW_TAG_LLVM_ptrauth_type", 0x4300), ("DW_TAG_LLVM_annotation", 0x6000),
    ("DW_OP_LLVM_fragment", 0x1000), ("DW_OP_LLVM_convert", 0x1001), ("DW_OP_LLVM_tag_offset", 0x1002),
    ("DW_OP_LLVM_entry_value", 0x1003), ("DW_OP_LLVM_implicit_pointer", 0x1004), ("DW_OP_LLVM_arg", 0x1005),
    ("DW_OP_LLVM_extract_bits_sext", 0x1006), ("DW_OP_LLVM_extract_bits_zext", 0x1007),
    ("DIFlagZero", 0), ("DIFlagPrivate", 1), ("DIFlagProtected", 2), ("DIFlagPublic", 3),
    ("DIFlagVirtualInheritance", 3 << 16), ("DIFlagIndirectVirtualBase", 1 << 2 | 1 << 5), ("DISPFlagZero", 0),
];

/// Flags from bit 2 and from bit 0 on. A bit without a name is `_`.
const FLAGS: &str = "FwdDecl AppleBlock ReservedBit4 Virtual Artificial Explicit Prototyped ObjcClassComplete \
    ObjectPointer Vector StaticMember LValueReference RValueReference ExportSymbols SingleInheritance \
    MultipleInheritance IntroducedVirtual BitField NoReturn _ TypePassByValue TypePassByReference EnumClass Thunk \
    NonTrivial BigEndian LittleEndian AllCallsDescribed";
const SUBPROGRAM_FLAGS: &str = "Virtual PureVirtual LocalToUnit Definition Optimized Pure Elemental Recursive \
    MainSubprogram Deleted _ ObjCDirect";

pub fn constant(word: &str) -> Option<u64> {
    static CONSTANTS: LazyLock<FxHashMap<String, u64>> = LazyLock::new(|| {
        let mut constants: FxHashMap<_, _> = OWN_CONSTANTS.iter().map(|&(name, value)| (name.into(), value)).collect();
        for (prefix, names, first) in [("DIFlag", FLAGS, 2), ("DISPFlag", SUBPROGRAM_FLAGS, 0)] {
            let bits = names.split(' ').zip(first..);
            constants.extend(bits.map(|(name, bit): (_, u32)| (format!("{prefix}{name}"), 1 << bit)));
        }
        for value in 0..=u8::MAX {
            let (tag, language) = (DwTag(value.into()), DwLang(value.into()));
            let names = [tag.static_string(), language.static_string(), DwOp(value).static_string()];
            let names = names.into_iter().chain([DwAte(value).static_string()]).flatten();
            constants.extend(names.map(|name| (name.into(), value.into())));
        }
        let vendor_tags = (0x4100..0x4110).filter_map(|tag| Some((DwTag(tag).static_string()?.into(), tag.into())));
        constants.extend(vendor_tags);
        constants.insert("DW_LANG_Mips_Assembler".into(), 0x8001);
        constants
    });
    CONSTANTS.get(word).copied()
}
