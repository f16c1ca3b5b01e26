// Integers and addresses in registers. None of these touches the flags. src/select/constants.rs has the rest.

foreach t = [i1, i8, i16, i32] in
  def : Pat<(t imm:$k), (MOV32ri (t (Computed<"imm & low_ones(lane_bits(reg))"> $k)))>;
def : Pat<(i64 uimm32:$k), (MOV32ri imm:$k)>;
def : Pat<(i64 simm32:$k), (MOV64ri imm:$k)>;
def : Pat<(i64 imm:$k), (MOVABS imm:$k)>;

let Hint = "addresses::can_name(s, p, 0, Reg::NONE)" in
  def : Pat<(i64 address:$p), (LEA64 (i64 (Computed<"named(reg, offset(reg))"> $p)), (i64 zero_reg), (i64 0))>;
