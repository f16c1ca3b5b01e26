let Namespace = "Toy" in {
  def low : SubRegIndex<32>;
  def byte : SubRegIndex<8>;
  def even : SubRegIndex<64>;
  def odd : SubRegIndex<64, 64>;

  // Only the first four words have a byte, which makes classes that nobody declared.
  foreach n = 0...3 in def B#n : Register<"b"#n>;
  foreach n = 0...7 in {
    def W#n : Register<"w"#n> {
      let SubRegs = !if(!lt(n, 4), [!cast<Register>("B"#!and(n, 3))], []);
      let SubRegIndices = !if(!lt(n, 4), [byte], []);
    }
    let SubRegIndices = [low] in def L#n : RegisterWithSubRegs<"l"#n, [!cast<Register>("W"#n)]>;
    def F#n : Register<"f"#n>;
    def V#n : Register<"v"#n>;
  }
  def ZERO : Register<"zero">;
  def FLAGS : Register<"flags">;
  def ROUNDING : Register<"rounding">;
}

def IsWide : Predicate<"Subtarget->isWide()">;
def Wide : HwMode<[IsWide]>;
def NativeInt : ValueTypeByHwMode<[DefaultMode, Wide], [i32, i64]>;

def Byte : RegisterClass<"Toy", [i8], 8, (sequence "B%u", 0, 3)>;
def Word : RegisterClass<"Toy", [i32], 32, (add (sequence "W%u", 0, 7), ZERO)>;
def Long : RegisterClass<"Toy", [i64], 64, (sequence "L%u", 7, 0)>;
def EvenLong : RegisterClass<"Toy", [i64], 64, (decimate (rotl Long, 1), 2)>;
def LateLong : RegisterClass<"Toy", [i64], 64, (sub Long, (trunc (shl Long, 5), 2))>;
def Shifter : RegisterClass<"Toy", [i32], 32, (and Word, (interleave W1, W5))>;
def Native : RegisterClass<"Toy", [NativeInt], 32, (sequence "W%u", 6, 7)> { let Size = 32; }
def Float : RegisterClass<"Toy", [f32, f64, bf16], 64, (sequence "F%u", 0, 7)> { let Size = 64; }
def Vector : RegisterClass<"Toy", [v4i32, v2i64, v4f32, v2i32, nxv4i32], 128, (sequence "V%u", 0, 7)>;
def Status : RegisterClass<"Toy", [i32], 32, (add FLAGS)> { let isAllocatable = false; }

def LongPairs : RegisterTuples<[even, odd], [(trunc Long, 3), (rotr Long, 1)]>;
def Pair : RegisterClass<"Toy", [i128], 128, (add LongPairs)>;
def AnyWidth : RegClassByHwMode<[DefaultMode, Wide], [Word, Long]>;

def WordOrZero : RegisterOperand<Word> { let GIZeroRegister = ZERO; }
