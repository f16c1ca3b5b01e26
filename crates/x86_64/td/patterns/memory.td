// Integer loads, stores, extensions and atomic operations.

def : Pat<(i8 (any_load addr:$p)), (MOVZX32_8m addr:$p)>;
def : Pat<(i16 (any_load addr:$p)), (MOVZX32_16m addr:$p)>;
def : Pat<(i32 (any_load addr:$p)), (MOV32rm addr:$p)>;
def : Pat<(i64 (any_load addr:$p)), (MOV64rm addr:$p)>;

foreach t = Sized in {
  def : Pat<(any_store t:$x, addr:$p), (Exact<"MOV", t, "mr">.I addr:$p, $x)>;
  def : Pat<(any_store (t simm32:$k), addr:$p), (Exact<"MOV", t, "mi">.I addr:$p, imm:$k)>;
}

foreach t = [i16, i32, i64] in {
  def : Pat<(t (zext i8:$x)), (MOVZX32_8 $x)>;
  def : Pat<(t (zext (i8 (load addr:$p)))), (MOVZX32_8m addr:$p)>;
  def : Pat<(t (zextloadi8 addr:$p)), (MOVZX32_8m addr:$p)>;
  def : Pat<(t (extloadi8 addr:$p)), (MOVZX32_8m addr:$p)>;
  def : Pat<(t (sext i8:$x)), (Full<"MOVSX", t, "_8">.I $x)>;
  def : Pat<(t (sext (i8 (load addr:$p)))), (Full<"MOVSX", t, "_8m">.I addr:$p)>;
  def : Pat<(t (sextloadi8 addr:$p)), (Full<"MOVSX", t, "_8m">.I addr:$p)>;
  def : Pat<(t (sext_inreg t:$x, 8)), (Full<"MOVSX", t, "_8">.I $x)>;
  def : Pat<(t (and t:$x, 0xFF)), (MOVZX32_8 $x)>;
  def : Pat<(truncstorei8 t:$x, addr:$p), (MOV8mr addr:$p, $x)>;
}

foreach t = Long in {
  def : Pat<(t (zext i16:$x)), (MOVZX32_16 $x)>;
  def : Pat<(t (zext (i16 (load addr:$p)))), (MOVZX32_16m addr:$p)>;
  def : Pat<(t (zextloadi16 addr:$p)), (MOVZX32_16m addr:$p)>;
  def : Pat<(t (extloadi16 addr:$p)), (MOVZX32_16m addr:$p)>;
  def : Pat<(t (sext i16:$x)), (Full<"MOVSX", t, "_16">.I $x)>;
  def : Pat<(t (sext (i16 (load addr:$p)))), (Full<"MOVSX", t, "_16m">.I addr:$p)>;
  def : Pat<(t (sextloadi16 addr:$p)), (Full<"MOVSX", t, "_16m">.I addr:$p)>;
  def : Pat<(t (sext_inreg t:$x, 16)), (Full<"MOVSX", t, "_16">.I $x)>;
  def : Pat<(t (and t:$x, 0xFFFF)), (MOVZX32_16 $x)>;
  def : Pat<(truncstorei16 t:$x, addr:$p), (MOV16mr addr:$p, $x)>;
}

def : Pat<(i64 (zext i32:$x)), (MOV32rr $x)>;
def : Pat<(i64 (zext (i32 (load addr:$p)))), (MOV32rm addr:$p)>;
def : Pat<(i64 (zextloadi32 addr:$p)), (MOV32rm addr:$p)>;
def : Pat<(i64 (extloadi32 addr:$p)), (MOV32rm addr:$p)>;
def : Pat<(i64 (sext i32:$x)), (MOVSX64_32 $x)>;
def : Pat<(i64 (sext (i32 (load addr:$p)))), (MOVSX64_32m addr:$p)>;
def : Pat<(i64 (sextloadi32 addr:$p)), (MOVSX64_32m addr:$p)>;
def : Pat<(i64 (sext_inreg i64:$x, 32)), (MOVSX64_32 $x)>;
def : Pat<(i64 (and i64:$x, 0xFFFFFFFF)), (MOV32rr $x)>;
def : Pat<(truncstorei32 i64:$x, addr:$p), (MOV32mr addr:$p, $x)>;

foreach t = Sized in {
  def : Pat<(t (zext i1:$x)), (AND32ri $x, (i32 1))>;
  def : Pat<(t (sext i1:$x)), (Full<"NEG", t, "r">.I (t (AND32ri $x, (i32 1))))>;
}

foreach t = Sized in {
  foreach name = ["add", "sub", "and", "or", "xor"] in let AddedComplexity = 1 in
    def : Pat<(t (!cast<SDNode>("atomic_" # name) addr:$p, t:$x)),
              (SEQUENCE_VALUE (Exact<"LOCK_" # !toupper(name), t>.I addr:$p, $x), (t (UNUSED)))>;
  def : Pat<(t (atomic_xchg addr:$p, t:$x)), (Exact<"XCHG", t>.I addr:$p, $x)>;
  def : Pat<(t (atomic_add addr:$p, t:$x)), (Exact<"LOCK_XADD", t>.I addr:$p, $x)>;
  def : Pat<(t (atomic_sub addr:$p, t:$x)), (Exact<"LOCK_XADD", t>.I addr:$p, (t (Full<"NEG", t, "r">.I $x)))>;
  def : Pat<(t (atomic_sub addr:$p, (t imm:$k))),
            (Exact<"LOCK_XADD", t>.I addr:$p, (t (Computed<"constant(reg, -imm)"> $k)))>;
  def : Pat<(t (atomic_cmp_swap addr:$p, t:$expected, t:$new)), (Exact<"LOCK_CMPXCHG", t>.I addr:$p, $expected, $new)>;
  def : Pat<(sequential_store t:$x, addr:$p), (SEQUENCE (t (Exact<"XCHG", t>.I addr:$p, $x)))>;
}
