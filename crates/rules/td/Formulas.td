// The definitions that every formula can use. docs/patterns.md describes the language and what is built into it.

// `head` is a name, perhaps with parameters: "double(x)".
class Define<string head, code body> {
  string Head = head;
  code Body = body;
}

def : Define<"true", "0 == 0">;
def : Define<"false", "0 != 0">;

// Bits.
def : Define<"low(x, n)", "slice(x, 0, n)">;
def : Define<"high(x, n)", "slice(x, width(x) - n, n)">;
def : Define<"bit(x, n)", "slice(x, n, 1)">;
def : Define<"sign(x)", "high(x, 1)">;
// All ones if the condition holds.
def : Define<"mask(condition, n)", "sext(condition, n)">;
// `x` with `part` in place of its lowest bits.
def : Define<"merge(part, x)", "concat(part, high(x, width(x) - width(part)))">;
// `x` with `part` in the lane of this number.
def : Define<"insert(x, part, index)", "each(width(part), x, index == i ? part : x)">;
def : Define<"fill(part, n)", "lanes(n / width(part), part)">;
// The amount is below the width.
def : Define<"rotate_left(x, n)", "x << n | x >> (width(x) - number(n))">;
def : Define<"rotate_right(x, n)", "x << (width(x) - number(n)) | x >> n">;

// Numbers.
def : Define<"fits_signed(x, n)", "sext(low(x, n), width(x)) == x">;
def : Define<"fits_unsigned(x, n)", "x >> n == 0">;
def : Define<"between(x, least, most)", "least <= x && x <= most">;
def : Define<"is_power_of_two(x)", "x != 0 && x & (x - 1) == 0">;
def : Define<"low_ones(n)", "!(-1 << n)">;
// Ones from bit 0 up, and then only zeros.
def : Define<"is_low_mask(x)", "x != 0 && x & (x + 1) == 0">;
def : Define<"abs(x)", "x < 0 ? -x : x">;
def : Define<"smin(x, y)", "x < y ? x : y">;
def : Define<"smax(x, y)", "x < y ? y : x">;
def : Define<"umin(x, y)", "below(x, y) ? x : y">;
def : Define<"umax(x, y)", "below(x, y) ? y : x">;
// Whether `sum`, of `x`, `y` and perhaps a carry, has overflowed as a signed number.
def : Define<"overflows(x, y, sum)", "sign((sum ^ x) & (sum ^ y))">;
// The nearest number of `n` bits to the signed number `x`.
def : Define<"saturate_signed(x, n)", "low(smax(smin(x, low_ones(n - 1)), -1 << (n - 1)), n)">;
def : Define<"saturate_unsigned(x, n)", "low(smax(smin(x, low_ones(n)), 0), n)">;
def : Define<"saddsat(x, y)", "saturate_signed(sext(x, width(x) + 2) + sext(y, width(x) + 2), width(x))">;
def : Define<"ssubsat(x, y)", "saturate_signed(sext(x, width(x) + 2) - sext(y, width(x) + 2), width(x))">;
def : Define<"uaddsat(x, y)", "saturate_unsigned(zext(x, width(x) + 2) + zext(y, width(x) + 2), width(x))">;
def : Define<"usubsat(x, y)", "saturate_unsigned(zext(x, width(x) + 2) - zext(y, width(x) + 2), width(x))">;

// Floats of 16, 32 and 64 bits. Rounding is to the nearest even, and nothing traps.
def : Define<"fraction_bits(x)", "width(x) == 16 ? 10 : width(x) == 32 ? 23 : 52">;
def : Define<"sign_bit(x)", "1 << (width(x) - 1)">;
def : Define<"infinity(x)", "sign_bit(x) - (1 << fraction_bits(x))">;
def : Define<"quiet_bit(x)", "1 << (fraction_bits(x) - 1)">;
// The float 2^n, or infinity.
def : Define<"power_of_two(x, n)", [{
  exponent = (infinity(x) >> fraction_bits(x)) / 2 + n;
  smin(exponent << fraction_bits(x), infinity(x))
}]>;
def : Define<"fabs(x)", "x & !sign_bit(x)">;
def : Define<"fneg(x)", "x ^ sign_bit(x)">;
def : Define<"is_nan(x)", "below(infinity(x), fabs(x))">;
def : Define<"is_signalling(x)", "is_nan(x) && x & quiet_bit(x) == 0">;
def : Define<"unordered(x, y)", "is_nan(x) || is_nan(y)">;
def : Define<"fequal(x, y)", "!unordered(x, y) && (x == y || fabs(x | y) == 0)">;
// The order of numbers, with -0 before +0.
def : Define<"precedes(x, y)", "(x ^ fabs(mask(sign(x), width(x)))) < (y ^ fabs(mask(sign(y), width(y))))">;
def : Define<"fless(x, y)", "!unordered(x, y) && fabs(x | y) != 0 && precedes(x, y)">;
def : Define<"some_nan(x)", "undefined(width(x)) | infinity(x) | quiet_bit(x)">;
// Which NaN an operation gives is left open.
def : Define<"any_nan(x)", "is_nan(x) ? some_nan(x) : x">;
def : Define<"fadd(x, y)", "any_nan(ieee_add(x, y))">;
def : Define<"fsub(x, y)", "fadd(x, is_nan(y) ? y : fneg(y))">;
def : Define<"fmul(x, y)", "any_nan(ieee_mul(x, y))">;
def : Define<"fdiv(x, y)", "any_nan(ieee_div(x, y))">;
def : Define<"fma(x, y, z)", "any_nan(ieee_fma(x, y, z))">;
def : Define<"fsqrt(x)", "any_nan(ieee_sqrt(x))">;
def : Define<"fround(x, mode)", "any_nan(ieee_round(x, mode))">;
def : Define<"fconvert(x, n)", "any_nan(ieee_convert(x, n))">;
foreach mode = [["NEAREST", "0"], ["DOWN", "1"], ["UP", "2"], ["TO_ZERO", "3"], ["AWAY", "4"]] in
  def : Define<mode[0], mode[1]>;
// Whether the whole number `x` is an integer of `n` bits.
def : Define<"is_signed(x, n)", [{
  limit = power_of_two(x, n - 1);
  below(fabs(x), limit) || sign(x) && fabs(x) == limit && fabs(x) != infinity(x)
}]>;
def : Define<"is_unsigned(x, n)", "below(x, power_of_two(x, n)) || fabs(x) == 0">;

// The numbers of predicates and of orderings.
defvar IntPredicates = ["Eq", "Ne", "Ugt", "Uge", "Ult", "Ule", "Sgt", "Sge", "Slt", "Sle"];
defvar FloatPredicates = ["False", "Oeq", "Ogt", "Oge", "Olt", "Ole", "One", "Ord",
                          "Uno", "Ueq", "Ugt", "Uge", "Ult", "Ule", "Une", "True"];
defvar Orderings = ["NOT_ATOMIC", "UNORDERED", "MONOTONIC", "ACQUIRE", "RELEASE", "ACQ_REL", "SEQ_CST"];
foreach i = !range(IntPredicates) in def : Define<"ICMP_" # !toupper(IntPredicates[i]), !cast<string>(i)>;
foreach i = !range(FloatPredicates) in def : Define<"FCMP_" # !toupper(FloatPredicates[i]), !cast<string>(i)>;
foreach i = !range(Orderings) in def : Define<Orderings[i], !cast<string>(i)>;
// The predicate for the operands the other way round.
def : Define<"icmp_swapped(p)", "pick(p, 0, 1, 4, 5, 2, 3, 8, 9, 6, 7)">;
