// Division, and arithmetic that reports a carry or an overflow.

def IsHot : Predicate<"s.cx.options.optimize && !s.cx.attributes.optimize_size && !s.cx.attributes.cold">;

multiclass Dividing<ValueType t, string sign, dag division> {
  def : Pat<(t (!cast<SDNode>(sign # "div") t:$a, t:$b)), division>;
  def : Pat<(t (!cast<SDNode>(sign # "rem") t:$a, t:$b)), (SECOND_RESULT division)>;
  def : Pat<(!cast<SDNode>(sign # "divrem") t:$a, t:$b), division>;
}

let Predicates = [IsHot], AddedComplexity = 1 in {
  defvar upper = (i64 (SHR64ri (i64 (OR64rr $a, $b)), (i8 32)));
  defm : Dividing<i64, "s", (IDIV_SHORTCUT $a, upper, $b)>;
  defm : Dividing<i64, "u", (DIV_SHORTCUT $a, upper, $b)>;
}
foreach t = Long in {
  defvar extend = !if(!eq(t, i64), CQO, CDQ);
  defm : Dividing<t, "s", (Exact<"IDIV", t>.I $a, (t (extend $a)), $b)>;
  defm : Dividing<t, "u", (Exact<"DIV", t>.I $a, (t (MOV32ri (i32 0))), $b)>;
}

multiclass Reporting<SDNode node, string name, string condition, list<ValueType> types> {
  foreach t = types in {
    def : Pat<(node t:$a, t:$b), (BOTH_RESULTS (t (Exact<name, t, "rr">.I $a, $b)), Saved<condition>.D)>;
    def : Pat<(node t:$a, simm32:$k), (BOTH_RESULTS (t (Exact<name, t, "ri">.I $a, imm:$k)), Saved<condition>.D)>;
  }
}

defm : Reporting<uaddo, "ADD", "B", Sized>;
defm : Reporting<saddo, "ADD", "O", Sized>;
defm : Reporting<usubo, "SUB", "B", Sized>;
defm : Reporting<ssubo, "SUB", "O", Sized>;
defm : Reporting<smulo, "IMUL", "O", Long>;
foreach t = Long in
  def : Pat<(umulo t:$a, t:$b), (BOTH_RESULTS ([t, t] (Exact<"MULWIDE", t>.I $a, $b)), Saved<"O">.D)>;

multiclass Carrying<SDNode node, string name, string condition> {
  defvar carry = (BT32i $c, (i8 0));
  foreach t = Long in {
    def : Pat<(node t:$a, t:$b, i1:$c),
              (BOTH_RESULTS (t (SEQUENCE_VALUE carry, (t (Exact<name, t, "rr">.I $a, $b)))), Saved<condition>.D)>;
    def : Pat<(node t:$a, simm32:$k, i1:$c),
              (BOTH_RESULTS (t (SEQUENCE_VALUE carry, (t (Exact<name, t, "ri">.I $a, imm:$k)))), Saved<condition>.D)>;
  }
}

defm : Carrying<uadde, "ADC", "B">;
defm : Carrying<sadde, "ADC", "O">;
defm : Carrying<usube, "SBB", "B">;
defm : Carrying<ssube, "SBB", "O">;
