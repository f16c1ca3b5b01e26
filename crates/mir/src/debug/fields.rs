//! The kinds of metadata node, and the fields that are kept of each.

/// Those from `Expression` to `MacroFile` are the IR's nodes of that name with the prefix `DI`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Null,
    String,
    /// Its words are the low and high half, sign-extended, and the width.
    Integer,
    /// Its index is the number that bitcode gives to an argument or instruction.
    Local,
    /// Any other constant of bitcode. Its index is its number.
    Constant,
    /// Its index is that of a [`Symbol`](crate::Symbol).
    Symbol,
    Tuple,
    /// The values that one expression calculates with.
    ArgumentList,
    Expression,
    Location,
    File,
    CompileUnit,
    Subprogram,
    LexicalBlock,
    LexicalBlockFile,
    Namespace,
    BasicType,
    DerivedType,
    CompositeType,
    SubroutineType,
    Subrange,
    Enumerator,
    TemplateTypeParameter,
    TemplateValueParameter,
    GlobalVariable,
    GlobalVariableExpression,
    LocalVariable,
    Label,
    ImportedEntity,
    Macro,
    MacroFile,
    Other,
}

/// Named as in textual IR. Those from `Name` on refer to nodes, and the others are numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Tag,
    Line,
    Column,
    ScopeLine,
    Size,
    Align,
    Offset,
    Encoding,
    Flags,
    SpFlags,
    Language,
    EmissionKind,
    Arg,
    VirtualIndex,
    IsLocal,
    IsDefinition,
    IsOptimized,
    IsUnsigned,
    ExportSymbols,
    ChecksumKind,
    NameTableKind,
    /// Whether a macro is defined or undefined.
    MacroType,
    Name,
    LinkageName,
    Filename,
    Directory,
    Checksum,
    Producer,
    /// The `flags` of a compile unit.
    CommandLine,
    Scope,
    File,
    Type,
    BaseType,
    Elements,
    Types,
    TemplateParams,
    Discriminator,
    ExtraData,
    VtableHolder,
    Declaration,
    Unit,
    InlinedAt,
    Count,
    LowerBound,
    Value,
    Var,
    Expr,
    Entity,
    Enums,
    RetainedTypes,
    RetainedNodes,
    Globals,
    Imports,
    Macros,
    /// What a file of macros holds.
    Nodes,
}

impl Kind {
    const COUNT: usize = Kind::Other as usize + 1;
}

/// Where each field lies among the words of a node.
struct Layouts {
    positions: [[u8; Kind::COUNT]; Field::COUNT],
    lengths: [u8; Kind::COUNT],
}

const ABSENT: u8 = u8::MAX;

macro_rules! layouts {
    ($($kind:ident: $($field:ident)*;)*) => { Layouts::new(&[$((Kind::$kind, &[$(Field::$field),*])),*]) };
}

const LAYOUTS: &Layouts = &layouts! {
    Location: Line Column Scope InlinedAt;
    File: Filename Directory ChecksumKind Checksum;
    CompileUnit: Language File Producer IsOptimized CommandLine EmissionKind Enums RetainedTypes Globals Imports Macros
        NameTableKind;
    Subprogram: Scope Name LinkageName File Line Type ScopeLine SpFlags VirtualIndex Flags Unit TemplateParams
        Declaration RetainedNodes;
    LexicalBlock: Scope File;
    LexicalBlockFile: Scope File;
    Namespace: Scope Name ExportSymbols;
    BasicType: Tag Name Size Encoding;
    DerivedType: Tag Name File Line Scope BaseType Size Offset Flags ExtraData;
    CompositeType: Tag Name File Line Scope BaseType Size Align Flags Elements VtableHolder TemplateParams Discriminator;
    SubroutineType: Flags Types;
    Subrange: Count LowerBound;
    Enumerator: Name Value IsUnsigned;
    TemplateTypeParameter: Name Type;
    TemplateValueParameter: Tag Name Type Value;
    GlobalVariable: Scope Name LinkageName File Line Type IsLocal IsDefinition Declaration;
    GlobalVariableExpression: Var Expr;
    LocalVariable: Scope Name File Line Type Arg Flags;
    ImportedEntity: Tag Scope Entity Line Name File;
    Macro: MacroType Line Name Value;
    MacroFile: MacroType Line File Nodes;
};

impl Layouts {
    const fn new(mut rows: &[(Kind, &[Field])]) -> Layouts {
        let mut layouts = Layouts { positions: [[ABSENT; Kind::COUNT]; Field::COUNT], lengths: [0; Kind::COUNT] };
        while let [(kind, fields), later_rows @ ..] = rows {
            let (kind, mut fields) = (*kind as usize, *fields);
            while let [field, later_fields @ ..] = fields {
                layouts.positions[*field as usize][kind] = layouts.lengths[kind];
                layouts.lengths[kind] += if field.is_wide() { 2 } else { 1 };
                fields = later_fields;
            }
            rows = later_rows;
        }
        layouts
    }
}

impl Kind {
    /// How many 32-bit words its fields take.
    #[inline]
    pub(super) fn length(self) -> usize {
        LAYOUTS.lengths[self as usize].into()
    }
}

impl Field {
    const COUNT: usize = Field::Nodes as usize + 1;

    #[inline]
    pub fn is_reference(self) -> bool {
        self >= Field::Name
    }

    /// Whether it takes two words.
    #[inline]
    pub(super) const fn is_wide(self) -> bool {
        matches!(self, Field::Size | Field::Offset)
    }

    #[inline]
    pub(super) fn position_in(self, kind: Kind) -> Option<usize> {
        let position = LAYOUTS.positions[self as usize][kind as usize];
        (position != ABSENT).then_some(position.into())
    }
}
