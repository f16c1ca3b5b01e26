// Addressing modes, for accesses and for `lea`. src/select/addresses.rs has the hints.

def summand : PatFrags<(ops node:$a, node:$b), [(add node:$a, node:$b), (or_disjoint node:$a, node:$b)]>;
def : Define<"is_displacement(x)", "fits_signed(x, 32)">;

// `saved` counts the instructions that the parts take in. For `add (shl x, 2), 12`, a term is x, 2, 12 and 2.
class Term<ValueType type>
    : Matcher<type, (ops GR64:$index, imm64:$shift, imm64:$offset, imm64:$saved),
              "value == low((index << low(shift, 2)) + offset, width(value))"> {
  let AllowsAbsent = true;
  let Bounds = "below(shift, 4) && is_displacement(offset)";
}

class Sum<ValueType type>
    : Matcher<type, (ops GR64:$base, GR64:$index, imm64:$shift, imm64:$offset, imm64:$saved),
              "value == low(base + (index << low(shift, 2)) + offset, width(value))"> {
  let AllowsAbsent = true;
  let Bounds = "below(shift, 4) && is_displacement(offset)";
}

// `(x + k) << n` and `x << n`, as a shift or as a product. `base` has the parts before the index.
multiclass Scaling<Matcher owner, list<string> base, string takes> {
  defvar t = owner.Ty;
  foreach node = [shl, mul] in {
    defvar scales = !if(!eq(node, shl), "between(n, 1, 3)", "(n == 2 || n == 4 || n == 8)");
    defvar shift = !if(!eq(node, shl), "n", "trailing_zeros(n)");
    let Where = scales # " && is_displacement(k) && is_displacement(k << " # shift # ")",
        Hint = takes # "(s, reg) && " # takes # "(s, sum)" in
      def : Case<owner, (t (node (add t:$x, imm:$k):$sum, (t imm:$n))), base # ["x", shift, "k << " # shift, "2"]>;
    let Where = scales, Hint = takes # "(s, reg)" in
      def : Case<owner, (t (node t:$x, (t imm:$n))), base # ["x", shift, "0", "1"]>;
  }
}

multiclass Sums<Term term, Sum sum, bit is_access> {
  defvar t = sum.Ty;
  defvar takes = "addresses::is_worth_taking::<" # !if(is_access, "true>", "false>");
  defvar both = ["a.offset + b.offset", "a.saved + b.saved + 1"];
  defvar fit = " && is_displacement(a.offset + b.offset)";
  let FoldsShared = true in {
    let Where = "is_displacement(k) && is_displacement(a.offset + k)", Hint = takes # "(s, reg)" in {
      def : Case<term, (t (summand term:$a, imm:$k)), ["a.index", "a.shift", "a.offset + k", "a.saved + 1"]>;
      def : Case<sum, (t (summand sum:$a, imm:$k)), ["a.base", "a.index", "a.shift", "a.offset + k", "a.saved + 1"]>;
    }
    let Hint = takes # "(s, reg)" in {
      let Where = "b.shift == 0 && (a.shift != 0 || is_address(b.index))" # fit in
        def : Case<sum, (t (summand term:$a, term:$b)), ["b.index", "a.index", "a.shift"] # both>;
      let Where = "a.shift == 0" # fit in
        def : Case<sum, (t (summand term:$a, term:$b)), ["a.index", "b.index", "b.shift"] # both>;
      def : Case<sum, (t (summand term:$a, term:$b)), ["a", "b.index", "b.shift", "b.offset", "b.saved + 1"]>;
      let Where = "n == 3 || n == 5 || n == 9" in
        def : Case<sum, (t (mul t:$x, imm:$n)), ["x", "x", "trailing_zeros(n - 1)", "0", "2"]>;
    }
    defm : Scaling<term, [], takes>;
    defm : Scaling<sum, ["none"], takes>;
  }
  if is_access then {
    def : Case<term, (pointer_cast term:$a), ["a.index", "a.shift", "a.offset", "a.saved"]>;
    def : Case<sum, (pointer_cast sum:$a), ["a.base", "a.index", "a.shift", "a.offset", "a.saved"]>;
    let Where = "is_displacement(k)" in {
      def : Case<term, (t imm:$k), ["none", "0", "k", "0"]>;
      def : Case<sum, (t imm:$k), ["none", "none", "0", "k", "0"]>;
    }
  }
  def : Case<term, (t t:$x), ["x", "0", "0", "0"]>;
  def : Case<sum, (t t:$x), ["x", "none", "0", "0", "0"]>;
}

def access_term : Term<i64>;
def access_sum : Sum<i64>;
defm : Sums<access_term, access_sum, true>;
foreach t = Long in {
  def term#t.Size : Term<t>;
  def sum#t.Size : Sum<t>;
  defm : Sums<!cast<Term>("term" # t.Size), !cast<Sum>("sum" # t.Size), false>;
}

// The parts of a memory operand.
class Address<ValueType type, list<SDNode> roots = [], int complexity = -1>
    : Matcher<type, (ops unknown:$origin, GR64:$index, imm64:$layout),
              "value == low(effective(origin, index, layout), width(value))", roots, complexity> {
  let AllowsAbsent = true;
  let Bounds = "is_layout(layout)";
}

// A constant address is the origin if the instruction can name it. Or else its anchor is made once for all offsets.
multiclass Origins<Address owner, Sum sum, string pays> {
  defvar t = owner.Ty;
  defvar total = "offset(x.base) + x.offset";
  defvar is_constant = "is_address(x.base) && is_displacement(" # total # ")";
  if !eq(t, i64) then {
    let Where = is_constant, Hint = "addresses::can_name(s, x.base, x.offset, x.index)" in
      def : Case<owner, (t sum:$x), ["named(x.base, " # total # ")", "x.index", "packed(x.shift, 0)"]>;
    let Where = is_constant # " && " # pays in
      def : Case<owner, (t sum:$x), ["anchor(x.base)", "x.index", "packed(x.shift, " # total # ")"]>;
  }
  let Where = pays in def : Case<owner, (t sum:$x), ["x.base", "x.index", "packed(x.shift, x.offset)"]>;
}

def addr : Address<i64>;
let Hint = "addresses::is_near_slot(s, p)" in
  def : Case<addr, (i64 address:$p), ["named(p, offset(p))", "none", "0"]>;
let Hint = "addresses::may_need_segment(s, reg, x.base)", PartsCode = "addresses::in_segment(s, reg, x)" in
  def : Case<addr, (i64 access_sum:$x), []>;
defm : Origins<addr, access_sum, "1">;

// A sum that `lea` computes in fewer instructions than arithmetic would.
foreach t = Long in {
  def lea#t.Size : Address<t, [add, or, shl, mul], 12>;
  defvar lea = !cast<Address>("lea" # t.Size);
  defm : Origins<lea, !cast<Sum>("sum" # t.Size), "x.saved >= 2">;
  def : Pat<(t lea:$sum), (Exact<"LEA", t>.I lea:$sum)>;
}
