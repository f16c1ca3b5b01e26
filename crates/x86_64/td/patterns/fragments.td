// What several groups of patterns share.

def addr : ComplexPattern<i64, 3, "memory_address">;
// A sum that `lea` computes in fewer instructions than arithmetic would.
def sum32 : ComplexPattern<i32, 3, "sum_address", [add, or, shl, mul], 12>;
def sum64 : ComplexPattern<i64, 3, "sum_address", [add, or, shl, mul], 12>;

// A constant of any integer type that an instruction can hold.
def simm32 : PatLeaf<(imm)> { let ImmediateCode = "i32::try_from(imm).is_ok()"; }
def uimm8 : PatLeaf<(imm)> { let ImmediateCode = "u8::try_from(imm).is_ok()"; }
def uimm32 : PatLeaf<(imm)> { let ImmediateCode = "u32::try_from(imm).is_ok()"; }

// Every load acquires and every store releases.
def any_load : PatFrag<(ops node:$from), (ld node:$from), "is_whole_access(s, inst)">;
def any_store : PatFrag<(ops node:$value, node:$to), (st node:$value, node:$to),
                        "is_whole_access(s, inst) && !is_sequential(s, inst)">;
def sequential_store : PatFrag<(ops node:$value, node:$to), (st node:$value, node:$to), "is_sequential(s, inst)">;
// An access that may be narrowed, or split in two.
def plain_load : PatFrag<(ops node:$from), (ld node:$from), "is_plain_access(s, inst)">;

// The instruction `name`, of the width of `type`.
class Exact<string name, ValueType type, string form = ""> {
  Instruction I = !cast<Instruction>(name # type.Size # form);
}

// The same, but at least 32 bits wide, for where the upper bits do not matter: it avoids prefixes and partial writes.
class Full<string name, ValueType type, string form = ""> : Exact<name, !if(!eq(type, i64), i64, i32), form>;

defvar Sized = [i8, i16, i32, i64];
defvar Long = [i32, i64];
