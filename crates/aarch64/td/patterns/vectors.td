// Arithmetic on vectors of integers.

foreach a = Vectors in {
  defvar t = a.Type;
  defvar n = a.Name;
  foreach pair = [["add", "ADD"], ["sub", "SUB"], ["saddsat", "SQADD"], ["uaddsat", "UQADD"], ["ssubsat", "SQSUB"],
                  ["usubsat", "UQSUB"]] in
    def : Pat<(t (!cast<SDNode>(pair[0]) t:$a, t:$b)), (For<pair[1], n>.I $a, $b)>;
  def : Pat<(t (sub immAllZerosV, t:$a)), (For<"NEG", n>.I $a)>;
  def : Pat<(t (abs t:$a)), (For<"ABS", n>.I $a)>;

  foreach pair = [["and", "AND"], ["or", "ORR"], ["xor", "EOR"]] in
    def : Pat<(t (!cast<SDNode>(pair[0]) t:$a, t:$b)), (For<pair[1], a.Bytes>.I $a, $b)>;
  def : Pat<(t (and t:$a, (vnot t:$b))), (For<"BIC", a.Bytes>.I $a, $b)>;
  def : Pat<(t (or t:$a, (vnot t:$b))), (For<"ORN", a.Bytes>.I $a, $b)>;
  def : Pat<(t (vnot t:$a)), (For<"MVN", a.Bytes>.I $a)>;
  foreach chosen = !if(a.Log, [t, a.Float], [t]) in
    def : Pat<(chosen (select t:$mask, chosen:$a, chosen:$b)), (BLEND $mask, $a, $b)>;

  defvar amount = ImmWhere<t, "between(imm, 1, " # !sub(a.Bits, 1) # ")">;
  def : Pat<(t (shl t:$a, amount:$k)), (For<"SHL", n>.I $a, (as_imm $k))>;
  def : Pat<(t (shl t:$a, t:$b)), (For<"USHL", n>.I $a, $b)>;
  foreach pair = [["srl", "U"], ["sra", "S"]] in {
    defvar shift = !cast<SDNode>(pair[0]);
    def : Pat<(t (shift t:$a, amount:$k)), (For<pair[1] # "SHR", n>.I $a, (as_imm $k))>;
    def : Pat<(t (shift t:$a, t:$b)), (For<pair[1] # "SHL", n>.I $a, (t (For<"NEG", n>.I $b)))>;
    def : Pat<(t (add t:$c, (shift t:$a, amount:$k))), (For<pair[1] # "SRA", n>.I $c, $a, (as_imm $k))>;
  }

  foreach row = [["EQ", "", "CMEQ"], ["SGT", "SLT", "CMGT"], ["SGE", "SLE", "CMGE"], ["UGT", "ULT", "CMHI"],
                 ["UGE", "ULE", "CMHS"]] in {
    def : Pat<(t (icmp t:$a, t:$b, !cast<CondCode>("ICMP_" # row[0]))), (For<row[2], n>.I $a, $b)>;
    if !not(!empty(row[1])) then
      def : Pat<(t (icmp t:$a, t:$b, !cast<CondCode>("ICMP_" # row[1]))), (For<row[2], n>.I $b, $a)>;
  }
  def : Pat<(t (icmp t:$a, t:$b, ICMP_NE)), (For<"MVN", a.Bytes>.I (t (For<"CMEQ", n>.I $a, $b)))>;
  def : Pat<(t (icmp t:$a, immAllZerosV, ICMP_NE)), (For<"CMTST", n>.I $a, $a)>;
  def : Pat<(t (icmp (t (and t:$a, t:$b)), immAllZerosV, ICMP_NE)), (For<"CMTST", n>.I $a, $b)>;
  foreach pair = [["EQ", "CMEQz"], ["SGT", "CMGTz"], ["SLT", "CMLTz"]] in
    def : Pat<(t (icmp t:$a, immAllZerosV, !cast<CondCode>("ICMP_" # pair[0]))), (For<pair[1], n>.I $a)>;

  // Counts of bytes are summed in pairs until the lanes are wide enough.
  defvar steps = !if(a.IsLong, ["16B", "8H", "4S"], ["8B", "4H", "2S"]);
  def : Pat<(t (ctpop t:$a)),
            !foldl((For<"CNT", a.Bytes>.I $a), !range(a.Log), counts, step,
                   (For<"UADDLP", steps[step]>.I (v16i8 counts)))>;
  if a.Log then {
    defvar reverse = For<"REV" # a.Bits, a.Bytes>.I;
    def : Pat<(t (bswap t:$a)), (reverse $a)>;
    def : Pat<(t (bitreverse t:$a)), (For<"RBIT", a.Bytes>.I (t (reverse $a)))>;
  } else {
    def : Pat<(t (bitreverse t:$a)), (For<"RBIT", n>.I $a)>;
  }

  defvar lowest = !if(!eq(a, A2D), FMOV_XD, FMOV_WS);
  def : Pat<(vecreduce_add t:$a),
            (lowest (t !if(!eq(a, A2S), (ADDP_2S $a, $a), (For<"ADDV", !if(!eq(a, A2S), "4S", n)>.I $a))))>;
}

foreach a = NarrowVectors in {
  defvar t = a.Type;
  defvar n = a.Name;
  foreach pair = [["mul", "MUL"], ["smin", "SMIN"], ["smax", "SMAX"], ["umin", "UMIN"], ["umax", "UMAX"],
                  ["abds", "SABD"], ["abdu", "UABD"]] in
    def : Pat<(t (!cast<SDNode>(pair[0]) t:$a, t:$b)), (For<pair[1], n>.I $a, $b)>;
  def : Pat<(t (add t:$c, (mul t:$a, t:$b))), (For<"MLA", n>.I $c, $a, $b)>;
  def : Pat<(t (sub t:$c, (mul t:$a, t:$b))), (For<"MLS", n>.I $c, $a, $b)>;
  foreach operation = [ctlz, ctlz_zero_undef] in def : Pat<(t (operation t:$a)), (For<"CLZ", n>.I $a)>;

  foreach name = ["SMIN", "SMAX", "UMIN", "UMAX"] in {
    defvar reduce = !cast<SDNode>("vecreduce_" # !tolower(name));
    if !eq(a, A2S) then
      def : Pat<(reduce t:$a), (FMOV_WS (t (For<name # "P", n>.I $a, $a)))>;
    else
      def : Pat<(reduce t:$a), (FMOV_WS (t (For<name # "V", n>.I $a)))>;
  }
}

// Between 64 bits of narrow lanes and 128 bits of wide ones. `whole` has 128 bits of the narrow lanes.
foreach pair = [[A8B, A16B], [A4H, A8H], [A2S, A4S]] in {
  defvar half = pair[0];
  defvar whole = pair[1];
  defvar narrow = half.Type;
  defvar wide = !cast<Vector>(Wider<half>.A).Type;
  defvar amount = ImmWhere<wide, "between(imm, 1, " # half.Bits # ")">;
  // A product of 64-bit lanes is not legal.
  defvar multiplies = !ne(half, A2S);

  def : Pat<(narrow (trunc wide:$a)), (For<"XTN", half.Name>.I $a)>;
  def : Pat<(narrow (trunc (wide (srl wide:$a, amount:$k)))), (For<"SHRN", half.Name>.I $a, (as_imm $k))>;
  def : Pat<(whole.Type (concat_vectors (narrow (trunc wide:$a)), (trunc wide:$b))),
            (For<"UZP1", whole.Name>.I $a, $b)>;
  def : Pat<(wide (anyext narrow:$a)), (For<"UXTL", half.Name>.I $a)>;

  foreach sign = ["S", "U"] in {
    defvar extend = !if(!eq(sign, "S"), sext, zext);
    foreach a = pair in {
      defvar x = !if(a.IsLong, (extend (narrow (high_half whole.Type:$a))), (extend narrow:$a));
      defvar y = !if(a.IsLong, (extend (narrow (high_half whole.Type:$b))), (extend narrow:$b));
      let FoldsShared = true in {
        def : Pat<(wide x), (For<sign # "XTL", a.Name>.I $a)>;
        foreach name = ["ADD", "SUB"] # !if(multiplies, ["MUL"], []<string>) in
          def : Pat<(wide (!cast<SDNode>(!tolower(name)) x, y)), (For<sign # name # "L", a.Name>.I $a, $b)>;
        foreach name = ["ADD", "SUB"] in
          def : Pat<(wide (!cast<SDNode>(!tolower(name)) wide:$a, y)), (For<sign # name # "W", a.Name>.I $a, $b)>;
      }
      if multiplies then
        def : Pat<(wide (add wide:$c, (mul x, y))), (For<sign # "MLAL", a.Name>.I $c, $a, $b)>;
    }

    defvar high = !if(!eq(sign, "S"), mulhs, mulhu);
    defvar low = (wide (For<sign # "MULL", half.Name>.I $a, $b));
    def : Pat<(narrow (high narrow:$a, narrow:$b)), (For<"SHRN", half.Name>.I low, half.Bits)>;
    def : Pat<(whole.Type (high whole.Type:$a, whole.Type:$b)),
              (For<"UZP2", whole.Name>.I low, (wide (For<sign # "MULL", whole.Name>.I $a, $b)))>;
  }
}
