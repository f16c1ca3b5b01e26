// What the meanings of several instructions share. A flag that a meaning does not set is undefined after it.

// Each of these sets the flags, and gives the result.
def : Define<"tested(x)", "ZF = x == 0; SF = sign(x); x">;
def : Define<"logic(x)", "CF = 0; OF = 0; tested(x)">;
def : Define<"adding(x, y)", "CF = below(x + y, x); OF = overflows(x, y, x + y); tested(x + y)">;
def : Define<"subtracting(x, y)", "CF = below(x, y); OF = overflows(x, !y, x - y); tested(x - y)">;
def : Define<"adding_carry(x, y)", [{
  sum = x + y + zext(CF, width(x));
  CF = below(sum, x) || CF && sum == x; OF = overflows(x, y, sum); tested(sum)
}]>;
def : Define<"subtracting_carry(x, y)", [{
  difference = x - y - zext(CF, width(x));
  CF = below(x, y) || CF && x == y; OF = overflows(x, !y, difference); tested(difference)
}]>;
def : Define<"signed_product(x, y)", "lost = smulh(x, y) != mask(sign(x * y), width(x)); CF = lost; OF = lost; x * y">;
def : Define<"cannot_divide(x, y)", "y == 0 || y == -1 && x == sign_bit(x)">;
def : Define<"comparing_floats(x, y)", [{
  PF = unordered(x, y); ZF = unordered(x, y) || fequal(x, y); CF = unordered(x, y) || fless(x, y); x
}]>;

// The conditions, in the order of their encodings.
defvar Conditions = ["O", "NO", "B", "AE", "E", "NE", "BE", "A", "S", "NS", "P", "NP", "L", "GE", "LE", "G"];
foreach number = !range(Conditions) in def : Define<!strconcat("CC_", Conditions[number]), !cast<string>(number)>;
class CC<string name> { int N = !head(!filter(number, !range(Conditions), !eq(Conditions[number], name))); }
def : Define<"holds(cc)", "pick(cc >> 1, OF, CF, ZF, CF | ZF, SF, PF, SF ^ OF, ZF | SF ^ OF) ^ bit(cc, 0)">;

// The last part of an address packs the rest; see src/address.rs. No meaning speaks of segments.
def : Define<"packed(shift, displacement)", "displacement << 16 | shift">;
def : Define<"is_layout(layout)", "layout & 0xFFFC == 0 && fits_signed(layout, 48)">;
def : Define<"effective(origin, index, layout)", "origin + (index << low(layout, 2)) + ashr(layout, 16)">;

// The part of a count that a shift of `x` reads, and the number of one of its bits.
def : Define<"count(x, n)", "number(n) & (width(x) == 64 ? 63 : 31)">;
def : Define<"place(x, n)", "number(n) & (width(x) - 1)">;
// `x`, in a register whose other bits may be as they were.
def : Define<"unextended(x)", "width(x) == 64 ? x : concat(x, undefined(64 - width(x)))">;

// The first eight predicates of `cmpps`.
def : Define<"float_test(x, y, test)",
             "pick(test & 3, fequal(x, y), fless(x, y), fless(x, y) || fequal(x, y), unordered(x, y)) ^ bit(test, 2)">;
// Bit 2 asks for the current mode.
def : Define<"rounded(x, mode)", [{
  pick(bit(mode, 2) ? 0 : mode & 3, fround(x, NEAREST), fround(x, DOWN), fround(x, UP), fround(x, TO_ZERO))
}]>;
// What is out of range becomes the least integer.
def : Define<"to_integer(x, mode, n)", "x = ieee_round(x, mode); is_signed(x, n) ? to_signed(x, n) : 1 << (n - 1)">;
// The same towards zero, without a sign, where it becomes the greatest.
def : Define<"to_natural(x, n)", "x = ieee_round(x, TO_ZERO); is_unsigned(x, n) ? to_unsigned(x, n) : -1">;

// A formula for each lane, and for the first lane only.
class EachLane<int size, string formula, string vectors = "a, b"> {
  string M = !if(!empty(formula), "", "r = each(" # size # ", " # vectors # ", " # formula # ")");
}
class FirstLane<int size, string formula> {
  string M = !if(!empty(formula), "",
                 "whole = a; a = low(a, " # size # "); b = low(b, " # size # "); r = merge(" # formula # ", whole)");
}
