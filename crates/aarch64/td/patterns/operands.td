// The operands that an instruction can shift, extend or mask on the way. src/select/hints.rs has the hints.

def extending : Node<[G_ZEXT, G_SEXT]>;

// The low bits of another value, extended.
class Extension<Width w>
    : Matcher<w.Type, (ops w.Reg:$source, any_imm:$size, any_imm:$is_signed),
              "value == field(source, size, is_signed != 0)"> {
  let Bounds = "between(size, 1, " # !sub(w.Bits, 1) # ") && below(is_signed, 2)";
}

// A register shifted by a constant. The first three kinds of shift leave out the rotation.
class Shifting<Width w, int kinds>
    : Matcher<w.Type, (ops w.Reg:$Rm, any_imm:$shift, any_imm:$amount), "value == shifted(Rm, shift, amount)", [], 1> {
  let Bounds = "below(shift, " # kinds # ") && below(amount, " # w.Bits # ")";
}

// A register extended, and perhaps shifted left.
class Extending<Width w>
    : Matcher<w.Type, (ops GPR32:$Rm, any_imm:$extension, any_imm:$amount),
              "value == extended(Rm, extension, width(value)) << amount", [], 2> {
  let Bounds = "below(extension, 7) && extension != 3 && below(amount, 5)";
}

// A shift amount, without the masks that the instruction applies itself.
class Amount<ValueType type, int log>
    : Matcher<type, (ops GPR32:$n), "low(value, " # log # ") == low(n, " # log # ")", [], -3>;

def amountW : Amount<i32, 5>;
def word_amountX : Amount<i32, 6>;
def amountX : Amount<i64, 6>;

foreach w = Widths in {
  def extension#w.Name : Extension<w>;
  def shifted#w.Name : Shifting<w, 3>;
  def rotated#w.Name : Shifting<w, 4>;
  def extended#w.Name : Extending<w>;
}

class Operands<Width w> {
  Matcher Extension = !cast<Matcher>("extension" # w.Name);
  Matcher Shifted = !cast<Matcher>("shifted" # w.Name);
  Matcher Rotated = !cast<Matcher>("rotated" # w.Name);
  Matcher Extended = !cast<Matcher>("extended" # w.Name);
  Matcher Amount = !cast<Matcher>("amount" # w.Name);

  PatLeaf Arithmetic = ImmWhere<w.Type, "is_arithmetic(imm)">;
  PatLeaf NegatedArithmetic = ImmWhere<w.Type, "imm != 0 && is_arithmetic(-imm)">;
  PatLeaf Logical = ImmWhere<w.Type, "is_logical(imm, " # w.Bits # ")">;
  // The number of a bit, and an amount that is taken modulo the width.
  PatLeaf Place = ImmWhere<w.Type, "below(imm, " # w.Bits # ")">;
  PatLeaf Power = ImmWhere<w.Type, "is_power_of_two(low(imm, " # w.Bits # "))">;
  SDNodeXForm Wrapped = Computed<"imm & " # !sub(w.Bits, 1)>;
  SDNodeXForm WrappedNegation = Computed<"-imm & " # !sub(w.Bits, 1)>;
}

def : Define<"is_extension(size)", "size == 8 || size == 16 || size == 32">;
def : Define<"extension_of(size, is_signed)", "trailing_zeros(size) - 3 + (is_signed << 2)">;

foreach w = Widths in {
  defvar t = w.Type;
  defvar o = Operands<w>;

  // A load extends for free.
  let Hint = "!hints::is_lone_load(s, x)" in {
    foreach from = !filter(from, [i1] # Sized, !lt(from.Size, w.Bits)) in {
      def : Case<o.Extension, (t (zext from:$x)), ["x", !cast<string>(from.Size), "0"]>;
      def : Case<o.Extension, (t (sext from:$x)), ["x", !cast<string>(from.Size), "1"]>;
    }
    def : Case<o.Extension, (t (sext_inreg t:$x, (i64 timm:$size))), ["x", "size", "1"]>;
  }
  def : Case<o.Extension, (t (and t:$x, ImmWhere<t, "imm > 0 && is_low_mask(imm)">:$k)), ["x", "count_ones(k)", "0"]>;

  let Hint = "s.can_absorb(inst)" in {
    foreach owner = [o.Shifted, o.Rotated] in {
      def : Case<owner, (t (shl t:$x, o.Place:$k)), ["x", "0", "k"]>;
      def : Case<owner, (t (mul t:$x, o.Power:$k)), ["x", "0", "trailing_zeros(k)"]>;
      def : Case<owner, (t (srl t:$x, o.Place:$k)), ["x", "1", "k"]>;
      def : Case<owner, (t (sra t:$x, o.Place:$k)), ["x", "2", "k"]>;
    }
    def : Case<o.Rotated, (t (rotr t:$x, (t imm:$k))), ["x", "3", "k & " # !sub(w.Bits, 1)]>;
    def : Case<o.Rotated, (t (rotl t:$x, (t imm:$k))), ["x", "3", "-k & " # !sub(w.Bits, 1)]>;
  }

  defvar encoded = ["e.source", "extension_of(e.size, e.is_signed)"];
  let Where = "is_extension(e.size)", Hint = "s.func.has_one_use(reg) && hints::is_near(s, s.reg_at(inst, 1))" in {
    def : Case<o.Extended, (t (shl o.Extension:$e, ImmWhere<t, "below(imm, 5)">:$k)), encoded # ["k"]>;
    def : Case<o.Extended, (t (mul o.Extension:$e, ImmWhere<t, "below(imm, 17) && is_power_of_two(imm)">:$k)),
               encoded # ["trailing_zeros(k)"]>;
  }
  let Where = "is_extension(e.size)", Hint = "hints::is_near(s, reg)" in
    def : Case<o.Extended, (t o.Extension:$e), encoded # ["0"]>;
}

foreach owner = [amountW, word_amountX, amountX] in {
  defvar t = owner.Ty;
  def : Case<owner, (t (and owner:$x, ImmWhere<t, !if(!eq(owner, amountW), "!imm & 31 == 0", "!imm & 63 == 0")>:$k)),
             ["x.n"]>;
  let Hint = "!hints::is_lone_load(s, x)" in
    foreach from = [i8, i16] in def : Case<owner, (t (extending from:$x)), ["x"]>;
  if !eq(t, i64) then
    let Hint = "!hints::is_lone_load(s, x.n)" in def : Case<owner, (t (extending word_amountX:$x)), ["x.n"]>;
  def : Case<owner, (t t:$x), ["x"]>;
}

// A 64-bit factor that is the extension of a word.
foreach sign = ["s", "z"] in {
  def sign#word : Matcher<i64, (ops GPR32:$word), "value == " # sign # "ext(word, 64)">;
  defvar owner = !cast<Matcher>(sign # "word");
  def : Case<owner, (i64 ImmWhere<i64, !if(!eq(sign, "s"), "fits_signed(imm, 32)", "fits_unsigned(imm, 32)")>:$k),
             ["integer(32, k)"]>;
  let Where = "e.size == 32 && e.is_signed == " # !eq(sign, "s") in
    def : Case<owner, (i64 extensionX:$e), ["e.source"]>;
}
