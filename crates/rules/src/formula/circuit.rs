//! A formula as gates on bit-vectors. Equal gates are one, and a gate comes after its arguments.

use rustc_hash::FxHashMap;

pub use gisel_opcodes::BitOp;

/// The output of a gate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wire(pub usize);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Input {
    /// An input of an instruction. Each part of an operand counts.
    Operand(usize),
    /// One of [`super::Library::flags`], before the instruction.
    Flag(usize),
    /// What a pattern knows at compile time: a constant, a predicate or a fact about an access.
    Number(String),
    /// A register of a pattern. Only a [`Primitive`] can take it.
    Register(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CompareOp {
    Equal,
    Below,
    Less,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CountOp {
    LeadingZeros,
    TrailingZeros,
    Ones,
}

/// IEEE 754 operations on floats of 16, 32 or 64 bits, which round to the nearest even.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Mul,
    Div,
    MulAdd,
    Sqrt,
    /// To a whole number: 0 the nearest even, 1 down, 2 up, 3 toward zero, 4 the nearest away from zero.
    Round(u8),
    Convert,
    FromInt {
        signed: bool,
    },
    ToInt {
        signed: bool,
    },
}

/// What a pattern asks of the selector. The prover takes each at the word given here.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Primitive {
    /// No register, which counts as zero.
    None,
    IsNone,
    /// Whether the register is a constant address: an anchor plus a signed offset of 32 bits.
    IsAddress,
    Offset,
    /// The constant address without its offset.
    Anchor,
    /// The anchor plus the low 32 bits of a signed number, as an operand that the emitter fills in.
    Named,
    LaneBits,
    /// A constant of the register's type, with the number in each lane.
    Constant,
    /// The same, but a vector of at least 128 bits.
    Vector,
    /// An integer constant of this width.
    Integer(u32),
    /// Runs the `Builder` of this name on the register, and gives its part.
    Build(String),
}

impl Primitive {
    pub fn gives_register(&self) -> bool {
        matches!(self, Self::None | Self::Anchor | Self::Named | Self::Constant | Self::Vector | Self::Integer(_))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Gate {
    Input(Input),
    Constant(u128),
    /// Any bits. The number keeps it apart from others.
    Undefined(usize),
    /// The bits from this one up.
    Slice(u32),
    /// The lowest part comes first.
    Concat,
    Extend {
        signed: bool,
    },
    Binary(BitOp),
    Compare(CompareOp),
    Select,
    Count(CountOp),
    /// Reverses the order of groups of this many bits.
    Reverse(u32),
    Float(FloatOp),
    /// The memory at an address, before the instruction.
    Load,
    Primitive(Primitive),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Node {
    gate: Gate,
    args: Vec<Wire>,
    width: u32,
}

#[derive(Debug, Clone, Default)]
pub struct Circuit {
    nodes: Vec<Node>,
    wires: FxHashMap<Node, Wire>,
}

pub fn low_mask(width: u32) -> u128 {
    u128::MAX.checked_shr(128u32.saturating_sub(width)).unwrap_or(0)
}

impl Circuit {
    /// Every wire, each after its arguments.
    pub fn wires(&self) -> impl DoubleEndedIterator<Item = Wire> + ExactSizeIterator + use<> {
        (0..self.nodes.len()).map(Wire)
    }

    pub fn gate(&self, wire: Wire) -> &Gate {
        &self.nodes[wire.0].gate
    }

    pub fn args(&self, wire: Wire) -> &[Wire] {
        &self.nodes[wire.0].args
    }

    pub fn width(&self, wire: Wire) -> u32 {
        self.nodes[wire.0].width
    }

    pub fn is_register(&self, wire: Wire) -> bool {
        match self.gate(wire) {
            Gate::Input(input) => matches!(input, Input::Register(_)),
            Gate::Primitive(primitive) => primitive.gives_register(),
            _ => false,
        }
    }

    /// `roots` and all that they are made of, each after its arguments.
    pub fn cone(&self, roots: &[Wire]) -> Vec<Wire> {
        let mut is_needed = vec![false; self.nodes.len()];
        roots.iter().for_each(|root| is_needed[root.0] = true);
        for wire in self.wires().rev() {
            if is_needed[wire.0] {
                self.args(wire).iter().for_each(|arg| is_needed[arg.0] = true);
            }
        }
        self.wires().filter(|wire| is_needed[wire.0]).collect()
    }

    pub fn add(&mut self, gate: Gate, args: &[Wire], width: u32) -> Wire {
        let node = Node { gate, args: args.to_vec(), width };
        *self.wires.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            Wire(self.nodes.len() - 1)
        })
    }

    /// `value`, truncated or extended by its sign.
    pub fn constant(&mut self, value: i128, width: u32) -> Wire {
        let low = self.add(Gate::Constant(value as u128 & low_mask(width)), &[], width.min(128));
        if width <= 128 {
            return low;
        }
        let high = self.constant(value >> 127, width - 128);
        self.add(Gate::Concat, &[low, high], width)
    }

    pub fn undefined(&mut self, width: u32) -> Wire {
        self.add(Gate::Undefined(self.nodes.len()), &[], width)
    }

    pub fn binary(&mut self, op: BitOp, a: Wire, b: Wire) -> Wire {
        self.add(Gate::Binary(op), &[a, b], self.width(a))
    }

    pub fn select(&mut self, condition: Wire, if_set: Wire, if_clear: Wire) -> Wire {
        self.add(Gate::Select, &[condition, if_set, if_clear], self.width(if_set))
    }

    pub fn slice(&mut self, wire: Wire, low: u32, width: u32) -> Wire {
        match (self.gate(wire), self.args(wire)) {
            _ if width == self.width(wire) => wire,
            (&Gate::Constant(bits), _) => self.constant((bits >> low) as i128, width),
            (&Gate::Slice(start), &[whole]) => self.slice(whole, start + low, width),
            (Gate::Extend { .. }, &[narrow]) if low + width <= self.width(narrow) => self.slice(narrow, low, width),
            _ => self.add(Gate::Slice(low), &[wire], width),
        }
    }

    /// Extends or truncates.
    pub fn resize(&mut self, wire: Wire, width: u32, signed: bool) -> Wire {
        match width > self.width(wire) {
            true => self.add(Gate::Extend { signed }, &[wire], width),
            false => self.slice(wire, 0, width),
        }
    }

    pub fn concat(&mut self, parts: &[Wire]) -> Wire {
        match parts {
            &[only] => only,
            _ => self.add(Gate::Concat, parts, parts.iter().map(|&part| self.width(part)).sum()),
        }
    }
}
