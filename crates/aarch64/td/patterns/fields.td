// Bit-field instructions, among shifts, masks and extensions.

// `size` bits, which `promise` takes from `start` in the source or puts at `start` in the result.
class FieldOf<Width w, string promise, list<SDNode> roots, dag kept = (ops)>
    : Matcher<w.Type, !con(kept, (ops w.Reg:$source, any_imm:$start, any_imm:$size)), "value == " # promise, roots> {
  let Bounds = "is_field(start, size, " # w.Bits # ")";
}

foreach w = Widths in {
  def UBFIZ#w.Name#_field : FieldOf<w, "field(source, size, false) << start", [shl, and]>;
  def SBFIZ#w.Name#_field : FieldOf<w, "field(source, size, true) << start", [shl]>;
  def UBFX#w.Name#_field : FieldOf<w, "field(source >> start, size, false)", [ubfx, srl, and]>;
  def SBFX#w.Name#_field : FieldOf<w, "field(source >> start, size, true)", [sbfx, sra]>;
  def BFI#w.Name#_field : FieldOf<w, "with_field(kept, source, start, size)", [or], (ops w.Reg:$kept)>;
  def BFXIL#w.Name#_field : FieldOf<w, "with_field(kept, source >> start, 0, size)", [or], (ops w.Reg:$kept)>;
}

class Finding<string name, Width w> { Matcher M = !cast<Matcher>(name # w.Name # "_field"); }

let FoldsShared = true in foreach w = Widths in {
  defvar t = w.Type;
  defvar o = Operands<w>;
  defvar all = !cast<string>(w.Bits);

  foreach is_signed = [0, 1] in {
    defvar placed = Finding<!if(is_signed, "SBFIZ", "UBFIZ"), w>.M;
    defvar taken = Finding<!if(is_signed, "SBFX", "UBFX"), w>.M;
    defvar whole = !if(is_signed, sbfx, ubfx);
    defvar down = !if(is_signed, sra, srl);
    let Where = "e.is_signed == " # is_signed in
      def : Case<placed, (t (shl o.Extension:$e, o.Place:$k)), ["e.source", "k", "smin(e.size, " # all # " - k)"]>;
    let Where = "is_field(k, size, " # all # ")" in
      def : Case<taken, (t (whole t:$x, (t imm:$k), (t imm:$size))), ["x", "k", "size"]>;
    let Where = "up <= k" in
      def : Case<taken, (t (down (shl t:$x, o.Place:$up), o.Place:$k)), ["x", "k - up", all # " - k"]>;
    let Where = "e.is_signed == " # is_signed # " && k < e.size" in
      def : Case<taken, (t (down o.Extension:$e, o.Place:$k)), ["e.source", "k", "e.size - k"]>;
  }
  defvar run = "(number(low(m, " # all # ")) >> k)";
  let Where = "is_low_mask" # run, Hint = "s.func.has_one_use(shifted)" in
    def : Case<Finding<"UBFIZ", w>.M, (t (and (shl t:$x, o.Place:$k):$shifted, imm:$m)),
               ["x", "k", "count_ones" # run]>;
  let Where = "m > 0 && is_low_mask(m) && k + count_ones(m) <= " # all in
    def : Case<Finding<"UBFX", w>.M, (t (and (srl t:$x, o.Place:$k), imm:$m)), ["x", "k", "count_ones(m)"]>;

  // An `or` of a field and a value that is cleared just there.
  defvar cleared = "low(!m, " # all # ") == ";
  let Hint = "s.func.has_one_use(rest)" in {
    let Where = cleared # "low_ones(f.size) << f.start" in
      def : Case<Finding<"BFI", w>.M, (t (or (and t:$y, imm:$m):$rest, Finding<"UBFIZ", w>.M:$f)),
                 ["y", "f.source", "f.start", "f.size"]>;
    let Where = cleared # "low_ones(f.size)" in
      def : Case<Finding<"BFXIL", w>.M, (t (or (and t:$y, imm:$m):$rest, Finding<"UBFX", w>.M:$f)),
                 ["y", "f.source", "f.start", "f.size"]>;
    let Where = cleared # "low_ones(e.size) && e.is_signed == 0" in
      def : Case<Finding<"BFXIL", w>.M, (t (or (and t:$y, imm:$m):$rest, o.Extension:$e)),
                 ["y", "e.source", "0", "e.size"]>;
  }
}

let AddedComplexity = 20 in
  foreach w = Widths in
    foreach name = ["UBFIZ", "SBFIZ", "UBFX", "SBFX", "BFI", "BFXIL"] in {
      defvar found = Finding<name, w>.M;
      def : Pat<(w.Type found:$field), (Of<name, w>.I found:$field)>;
    }
