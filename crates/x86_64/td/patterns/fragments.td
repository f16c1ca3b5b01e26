// What several groups of patterns share.

// A constant of any integer type that an instruction can hold.
def simm32 : PatLeaf<(imm)> { let Holds = "fits_signed(imm, 32)"; }
def uimm8 : PatLeaf<(imm)> { let Holds = "fits_unsigned(imm, 8)"; }
def uimm32 : PatLeaf<(imm)> { let Holds = "fits_unsigned(imm, 32)"; }

def bit_number : Computed<"trailing_zeros(imm)">;

// Every load acquires and every store releases.
def any_load : LoadWhere<"size == value_size">;
def any_store : StoreWhere<"size == value_size && ordering != SEQ_CST">;
def sequential_store : StoreWhere<"size == value_size && ordering == SEQ_CST">;

// The instruction `name`, of the width of `type`.
class Exact<string name, ValueType type, string form = ""> {
  Instruction I = !cast<Instruction>(name # type.Size # form);
}

// The same, but at least 32 bits wide, for where the upper bits do not matter: it avoids prefixes and partial writes.
class Full<string name, ValueType type, string form = ""> : Exact<name, !if(!eq(type, i64), i64, i32), form>;

defvar Sized = [i8, i16, i32, i64];
defvar Long = [i32, i64];
