// Moving lanes and halves. src/lower/shuffles.rs has the permutations.

foreach a = Vectors in {
  defvar t = a.Type;
  defvar size = !toupper(a.Letter);
  defvar at = Sizes<a.Bits>.Address;
  defvar scalar = ["FB", "FH", "S", "D"][a.Log];
  defvar index = ImmWhere<i64, "below(imm, " # a.Count # ")">;
  defvar fromGeneral = !if(!eq(a, A2D), FMOV_DX, FMOV_SW);
  defvar toGeneral = !if(!eq(a, A2D), FMOV_XD, FMOV_WS);

  def : Pat<(t (splat a.Lane:$x)), (For<"DUPr", a.Name>.I $x)>;
  def : Pat<(t (insertelt t:$v, a.Lane:$x, index:$place)), (For<"INSr", size>.I $v, $place, $x)>;
  def : Pat<(t (insertelt undefined:$v, a.Lane:$x, 0)), (fromGeneral $x)>;
  def : Pat<(extractelt t:$v, index:$lane), (For<"UMOV", size>.I $v, $lane)>;
  def : Pat<(extractelt t:$v, 0), (toGeneral $v)>;
  foreach w = Widths in
    if !lt(a.Bits, w.Bits) then {
      def : Pat<(w.Type (zext (a.Lane (extractelt t:$v, index:$lane)))), (For<"UMOV", size>.I $v, $lane)>;
      def : Pat<(w.Type (sext (a.Lane (extractelt t:$v, index:$lane)))), (For<"SMOV" # w.Name, size>.I $v, $lane)>;
    }

  if a.Log then {
    defvar element = a.Float.ElementType;
    def : Pat<(a.Float (splat element:$x)), (For<"DUPl", a.Name>.I $x, 0)>;
    def : Pat<(a.Float (insertelt a.Float:$v, element:$x, index:$place)), (For<"INSe", size>.I $v, $place, $x, 0)>;
    def : Pat<(a.Float (insertelt undefined:$v, element:$x, 0)), (COPY $x)>;
    def : Pat<(extractelt a.Float:$v, index:$lane), (For<"DUPl", size>.I $v, $lane)>;
    def : Pat<(extractelt a.Float:$v, 0), (COPY $v)>;
  }

  foreach u = !if(a.Log, [t, a.Float], [t]) in {
    defvar element = u.ElementType;
    def : Pat<(u (splat (element (load i64:$p)))), (For<"LD1R", a.Name>.I $p)>;
    def : Pat<(u (insertelt undefined:$v, (element (load at:$p)), 0)), (!cast<Instruction>("LDR" # scalar) at:$p)>;
    def : Pat<(u (insertelt u:$v, (extractelt u:$from, index:$lane), index:$place)),
              (For<"INSe", size>.I $v, $place, $from, $lane)>;
    def : Pat<(store (element (extractelt u:$v, 0)), at:$p), (!cast<Instruction>("STR" # scalar) $v, at:$p)>;
  }
}

foreach pair = [[v8i8, v16i8], [v4i16, v8i16], [v2i32, v4i32], [v4f16, v8f16], [v2f32, v4f32]] in {
  defvar half = pair[0];
  defvar whole = pair[1];
  def : Pat<(half (low_half whole:$v)), (COPY $v)>;
  def : Pat<(half (high_half whole:$v)), (DUPl_D $v, 1)>;
  def : Pat<(whole (concat_vectors half:$low, half:$high)), (ZIP1_2D $low, $high)>;
  def : Pat<(whole (concat_vectors half:$low, undefined:$high)), (COPY $low)>;
}
