//! IR types and their layout in memory.
//!
//! Types are interned by structure, so a type check compares two numbers. Names of structures are forgotten.

use std::fmt;
use std::sync::Arc;

use gisel_mir::{Align, FloatFormat, MAX_INTEGER_BITS, MAX_LANES, SlotKind, Type};
use rustc_hash::FxHashMap;

use crate::error::Result;

/// How deeply types, constants and metadata may nest. It bounds the reader's recursion.
pub const MAX_NESTING: u32 = 200;
/// No object is larger than the address space.
const MAX_SIZE: u64 = 1 << 62;

gisel_mir::index_types! {
    pub struct TypeId;
}

impl TypeId {
    pub const VOID: TypeId = TypeId(0);
    pub const LABEL: TypeId = TypeId(1);
    pub const METADATA: TypeId = TypeId(2);
    pub const PTR: TypeId = TypeId(3);
    pub const I1: TypeId = TypeId(4);
    pub const I8: TypeId = TypeId(5);
    pub const I16: TypeId = TypeId(6);
    pub const I32: TypeId = TypeId(7);
    pub const I64: TypeId = TypeId(8);
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// One that gisel has no values of, with its name.
    Valueless(&'static str),
    Scalar(Type),
    Vector {
        element: TypeId,
        lanes: u32,
    },
    Array {
        element: TypeId,
        len: u64,
    },
    Struct {
        fields: Arc<[TypeId]>,
        packed: bool,
    },
    Function(FunctionType),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: TypeId,
    pub params: Arc<[TypeId]>,
    pub is_variadic: bool,
}

#[derive(Clone)]
pub struct TypeData {
    pub kind: TypeKind,
    /// `Type::NONE` unless it is a scalar or vector.
    pub mir: Type,
    /// Those of `mir`.
    pub bits: u32,
    /// The distance between two in an array.
    pub size: u64,
    pub align: Align,
    /// Whether it has a size at all.
    pub is_sized: bool,
    /// The scalars and vectors in it. The count saturates.
    pub leaves: u32,
    /// What the stack protector makes of a local of this type.
    pub slot_kind: SlotKind,
    depth: u32,
    first_member: u32,
}

/// An element or field.
#[derive(Clone, Copy)]
pub struct Member {
    pub ty: TypeId,
    pub offset: u64,
    pub first_leaf: u32,
}

/// A scalar or vector within a value.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub ty: TypeId,
    pub offset: u64,
}

#[derive(Clone)]
pub struct Types {
    data: Vec<TypeData>,
    members: Vec<Member>,
    interned: FxHashMap<TypeKind, TypeId>,
    widest_integer_align: Align,
}

impl Default for Types {
    fn default() -> Types {
        let mut types =
            Types { data: vec![], members: vec![], interned: FxHashMap::default(), widest_integer_align: Align(4) };
        for name in ["void", "label", "metadata"] {
            types.valueless(name);
        }
        for scalar in [Type::PTR, Type::I1, Type::I8, Type::I16, Type::I32, Type::I64] {
            types.scalar(scalar);
        }
        types
    }
}

impl std::ops::Index<TypeId> for Types {
    type Output = TypeData;
    #[inline]
    fn index(&self, ty: TypeId) -> &TypeData {
        &self.data[ty.index()]
    }
}

impl Types {
    /// Takes note of a module's data layout. All 64-bit little-endian targets lay types out alike, except that some
    /// aligned `i128` to eight bytes before LLVM 18.
    pub fn set_layout(&mut self, layout: &[u8]) -> Result<()> {
        let layout = String::from_utf8_lossy(layout);
        for part in layout.split('-') {
            ensure!(part != "E", "unsupported: a big-endian target");
            if let Some(pointer) = part.strip_prefix("p:").or(part.strip_prefix("p0:")) {
                ensure!(pointer.starts_with("64:"), "unsupported: a target whose pointers are not 64 bits wide");
            }
        }
        if layout.contains("f80:") && !layout.contains("i128:") {
            self.widest_integer_align = Align(3);
        }
        Ok(())
    }

    fn intern(&mut self, kind: TypeKind, describe: impl FnOnce(&mut Types, &mut TypeData)) -> TypeId {
        if let Some(&known) = self.interned.get(&kind) {
            return known;
        }
        let mut data = TypeData {
            kind: kind.clone(),
            mir: Type::NONE,
            bits: 0,
            size: 0,
            align: Align::ONE,
            is_sized: false,
            leaves: 0,
            slot_kind: SlotKind::Local,
            depth: 0,
            first_member: self.members.len() as u32,
        };
        describe(self, &mut data);
        data.bits = data.mir.bits();
        let id = TypeId::new(self.data.len());
        self.data.push(data);
        self.interned.insert(kind, id);
        id
    }

    pub fn valueless(&mut self, name: &'static str) -> TypeId {
        self.intern(TypeKind::Valueless(name), |_, _| {})
    }

    pub fn scalar(&mut self, mir: Type) -> TypeId {
        self.intern(TypeKind::Scalar(mir), |types, data| {
            let most = if mir.is_int() { types.widest_integer_align } else { Align(4) };
            data.set_leaf(mir, Align::of(mir.bytes().into()).min(most));
        })
    }

    pub fn integer(&mut self, bits: u64) -> Result<TypeId> {
        ensure!(bits != 0, "an integer type has no bits");
        ensure!(bits <= MAX_INTEGER_BITS.into(), "unsupported: i{bits}; the widest integer is i{MAX_INTEGER_BITS}");
        Ok(self.scalar(Type::int(bits as u32)))
    }

    pub fn pointer(&mut self, address_space: u64) -> Result<TypeId> {
        Ok(match address_space {
            0 => TypeId::PTR,
            270 | 271 => self.valueless("32-bit pointer"),
            _ if address_space < 1 << 24 => self.scalar(Type::pointer(address_space as u32)),
            _ => bail!("address space {address_space} is out of range"),
        })
    }

    pub fn vector(&mut self, element: TypeId, lanes: u64) -> Result<TypeId> {
        let scalar = match self[element].kind {
            TypeKind::Scalar(scalar) => scalar,
            // Only a value of such a type is refused, and not a declaration that mentions it.
            TypeKind::Valueless("ppc_fp128" | "32-bit pointer" | "target(...)") => return Ok(element),
            _ => bail!("a vector cannot hold {}", self.show(element)),
        };
        ensure!(lanes != 0, "a vector type has no lanes");
        ensure!(lanes <= MAX_LANES.into(), "unsupported: a vector of {lanes} lanes; the most is {MAX_LANES}");
        let mir = scalar.with_lanes(lanes as u32);
        let kind = TypeKind::Vector { element, lanes: lanes as u32 };
        Ok(self.intern(kind, |_, data| data.set_leaf(mir, Align::of(mir.bytes().into()))))
    }

    /// `element` in the shape of `like`: a scalar, or a vector of as many lanes.
    #[inline]
    pub fn shaped_like(&mut self, like: TypeId, element: TypeId) -> Result<TypeId> {
        match self[like].kind {
            TypeKind::Vector { lanes, .. } => self.vector(element, lanes.into()),
            _ => Ok(element),
        }
    }

    pub fn array(&mut self, element: TypeId, len: u64) -> Result<TypeId> {
        let id = self.intern(TypeKind::Array { element, len }, |types, data| {
            let element = &types[element];
            data.size = element.size.saturating_mul(len);
            (data.align, data.is_sized, data.depth) = (element.align, element.is_sized, element.depth + 1);
            data.leaves = u64::from(element.leaves).saturating_mul(len).try_into().unwrap_or(u32::MAX);
            data.slot_kind = if data.size >= 8 { SlotKind::Buffer } else { SlotKind::Array };
        });
        self.within_limits(id)
    }

    pub fn structure(&mut self, fields: &[TypeId], packed: bool) -> Result<TypeId> {
        let id = self.intern(TypeKind::Struct { fields: fields.into(), packed }, |types, data| {
            data.is_sized = true;
            for &ty in fields {
                let field = &types.data[ty.index()];
                let align = if packed { Align::ONE } else { field.align };
                let offset = align.round_up(data.size);
                types.members.push(Member { ty, offset, first_leaf: data.leaves });
                data.size = offset.saturating_add(field.size).min(MAX_SIZE);
                data.align = data.align.max(align);
                data.is_sized &= field.is_sized;
                data.leaves = data.leaves.saturating_add(field.leaves);
                data.depth = data.depth.max(field.depth + 1);
                if data.slot_kind != SlotKind::Buffer && field.slot_kind != SlotKind::Local {
                    data.slot_kind = field.slot_kind;
                }
            }
            data.size = data.align.round_up(data.size);
        });
        self.within_limits(id)
    }

    fn within_limits(&self, id: TypeId) -> Result<TypeId> {
        ensure!(self[id].size < MAX_SIZE, "unsupported: a type that is larger than the address space");
        ensure!(self[id].depth <= MAX_NESTING, "unsupported: types nested more than {MAX_NESTING} deep");
        Ok(id)
    }

    pub fn function(&mut self, result: TypeId, params: &[TypeId], is_variadic: bool) -> TypeId {
        self.intern(TypeKind::Function(FunctionType { result, params: params.into(), is_variadic }), |_, _| {})
    }

    #[inline]
    pub fn as_function(&self, ty: TypeId) -> Result<&FunctionType> {
        let TypeKind::Function(function) = &self[ty].kind else { bail!("{} is not a function type", self.show(ty)) };
        Ok(function)
    }

    /// The data of a type that must have a size.
    #[inline]
    pub fn sized(&self, ty: TypeId) -> Result<&TypeData> {
        let data = &self[ty];
        ensure!(data.is_sized, "unsupported: a value of type {}", self.show(ty));
        Ok(data)
    }

    /// The type of a vector's lanes, or else `ty`.
    #[inline]
    pub fn lane(&self, ty: TypeId) -> TypeId {
        if let TypeKind::Vector { element, .. } = self[ty].kind { element } else { ty }
    }

    /// How many members an array, structure or vector has.
    pub fn member_count(&self, ty: TypeId) -> Option<u64> {
        match &self[ty].kind {
            TypeKind::Vector { lanes, .. } => Some((*lanes).into()),
            TypeKind::Array { len, .. } => Some(*len),
            TypeKind::Struct { fields, .. } => Some(fields.len() as u64),
            _ => None,
        }
    }

    /// A member of an array or structure.
    #[inline]
    pub fn member(&self, ty: TypeId, index: u64) -> Result<Member> {
        self.find_member(ty, index).ok_or_else(|| error!("{} has no member {index}", self.show(ty)))
    }

    #[inline]
    pub fn find_member(&self, ty: TypeId, index: u64) -> Option<Member> {
        let data = &self[ty];
        match data.kind {
            TypeKind::Struct { ref fields, .. } if index < fields.len() as u64 => {
                Some(self.members[data.first_member as usize + index as usize])
            }
            TypeKind::Array { element, len } if index < len => {
                let TypeData { size, leaves, .. } = self[element];
                Some(Member {
                    ty: element,
                    offset: size.wrapping_mul(index),
                    first_leaf: leaves.wrapping_mul(index as u32),
                })
            }
            _ => None,
        }
    }

    /// Appends the leaves of `whole`, whose count the caller has bounded.
    pub fn flatten(&self, whole: Leaf, leaves: &mut Vec<Leaf>) {
        let data = &self[whole.ty];
        match data.kind {
            _ if data.leaves == 0 => {}
            TypeKind::Array { element, len } => (0..len).for_each(|index| {
                let offset = whole.offset + index * self[element].size;
                self.flatten(Leaf { ty: element, offset }, leaves);
            }),
            TypeKind::Struct { ref fields, .. } => {
                for member in &self.members[data.first_member as usize..][..fields.len()] {
                    self.flatten(Leaf { ty: member.ty, offset: whole.offset + member.offset }, leaves);
                }
            }
            _ => leaves.push(whole),
        }
    }

    #[inline]
    pub fn expect(&self, found: TypeId, wanted: TypeId) -> Result<()> {
        ensure!(found == wanted, "expected a value of type {}, found {}", self.show(wanted), self.show(found));
        Ok(())
    }

    /// The type in IR's syntax, for messages. Deep and long parts are left out.
    pub fn show(&self, ty: TypeId) -> impl fmt::Display {
        Shown { types: self, ty, depth: 0 }
    }
}

impl TypeData {
    fn set_leaf(&mut self, mir: Type, align: Align) {
        (self.mir, self.align, self.size) = (mir, align, align.round_up(mir.bytes().into()));
        (self.is_sized, self.leaves) = (true, 1);
    }

    #[inline]
    pub fn is_leaf(&self) -> bool {
        self.mir != Type::NONE
    }
}

/// Each float format with its keyword.
pub const FLOAT_NAMES: [(FloatFormat, &str); 6] = [
    (FloatFormat::Half, "half"),
    (FloatFormat::BFloat, "bfloat"),
    (FloatFormat::Single, "float"),
    (FloatFormat::Double, "double"),
    (FloatFormat::X87, "x86_fp80"),
    (FloatFormat::Quad, "fp128"),
];

struct Shown<'a> {
    types: &'a Types,
    ty: TypeId,
    depth: u32,
}

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_SHOWN: usize = 6;
        let inner = |ty| Shown { ty, depth: self.depth + 1, ..*self };
        let list = |types: &[TypeId]| {
            let shown = types.iter().take(MOST_SHOWN).map(|&ty| inner(ty).to_string());
            shown.chain((types.len() > MOST_SHOWN).then(|| "...".into())).collect::<Vec<_>>().join(", ")
        };
        match &self.types[self.ty].kind {
            TypeKind::Valueless(name) => f.write_str(name),
            TypeKind::Scalar(scalar) => match (scalar.address_space(), scalar.float_format()) {
                (Some(0), _) => f.write_str("ptr"),
                (Some(space), _) => write!(f, "ptr addrspace({space})"),
                (_, Some(format)) if scalar.is_float() => f.write_str(FLOAT_NAMES[format as usize].1),
                _ => scalar.fmt(f),
            },
            _ if self.depth > 2 => f.write_str("..."),
            TypeKind::Vector { element, lanes } => write!(f, "<{lanes} x {}>", inner(*element)),
            TypeKind::Array { element, len } => write!(f, "[{len} x {}]", inner(*element)),
            TypeKind::Struct { fields, packed: false } => write!(f, "{{ {} }}", list(fields)),
            TypeKind::Struct { fields, packed: true } => write!(f, "<{{ {} }}>", list(fields)),
            TypeKind::Function(function) => write!(f, "{} ({})", inner(function.result), list(&function.params)),
        }
    }
}
