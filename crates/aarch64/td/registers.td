// Registers. Each class holds every type of its bank, since an instruction may work on more bits than a value has.
// A class says how the register is written: its `Kind` is a variant of `Kind` in src/tables.rs.

foreach number = 0...29 in def X#number : Register<"x" # number, number>;
def X30 : Register<"x30", 30>, PartOfFrame;
def SP : Register<"sp", 31>, PartOfFrame;
def XZR : Register<"xzr", 120>;
foreach number = 0...31 in def V#number : Register<"v" # number, !add(32, number)>;
def NZCV : FlagsRegister<"nzcv", ["N", "Z", "C", "V"]> {
  let ZeroFlag = "Z";
  let SignFlag = "N";
}

defvar ShortVectors = [v8i8, v4i16, v2i32, v4f16, v2f32];
defvar LongVectors = [v16i8, v8i16, v4i32, v2i64, v8f16, v4f32, v2f64];

// Arguments come late, so that they are free when a call needs them. The emitter has x16 to itself, and x29 and x30
// hold the frame record.
def GeneralValues : ValueClass<[i1, i8, i16, i32, i64], (add (sequence "X%u", 8, 15), X17, X18, (sequence "X%u", 0, 7),
                                                             (sequence "X%u", 19, 28))>;
def FloatValues : ValueClass<[f16, f32, f64, f128] # ShortVectors # LongVectors,
                             (add (sequence "V%u", 0, 7), (sequence "V%u", 16, 31), (sequence "V%u", 8, 15))>;

// The number 31 means the zero register in some operands, and the stack pointer in others.
class General<string kind, Register last>
    : RegisterClass<[i1, i8, i16, i32, i64], (add (sequence "X%u", 0, 30), last)> {
  string Kind = kind;
  let ValueBits = !if(!eq(!substr(kind, 0, 1), "W"), 32, 64);
  let ClearsRest = true;
}

def GPR32 : General<"W", XZR>;
def GPR64 : General<"X", XZR>;
def GPR32sp : General<"WOrStack", SP>;
def GPR64sp : General<"XOrStack", SP>;

class Floating<string kind, int size = 128>
    : RegisterClass<[f16, f32, f64, f128] # ShortVectors # LongVectors, (sequence "V%u", 0, 31)> {
  string Kind = kind;
  let ValueBits = size;
  let ClearsRest = true;
}

foreach size = [8, 16, 32, 64, 128] in def FPR#size : Floating<"Scalar { bits: " # size # " }", size>;

class Lanes<int count, int size> : Floating<"Vector { lanes: " # count # ", bits: " # size # " }", !mul(count, size)>;

def V8B : Lanes<8, 8>;
def V16B : Lanes<16, 8>;
def V2H : Lanes<2, 16>;
def V4H : Lanes<4, 16>;
def V8H : Lanes<8, 16>;
def V2S : Lanes<2, 32>;
def V4S : Lanes<4, 32>;
def V1D : Lanes<1, 64>;
def V2D : Lanes<2, 64>;
def V1Q : Lanes<1, 128>;

// Written without an arrangement, before a lane. The second holds only the first 16, so nothing selects it.
def VBare : Floating<"Bare { count: 32 }">;
def VBareLow : Floating<"Bare { count: 16 }">;
