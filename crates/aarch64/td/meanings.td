// What the meanings of several instructions share. The inputs are `a`, `b` and so on in the order of the operand list,
// and `r` is the result. Writing a register clears all of it that the result does not fill.

// Each of these sets the flags, and gives the result.
def : Define<"tested(x)", "Z = x == 0; N = sign(x); x">;
def : Define<"logic(x)", "C = 0; V = 0; tested(x)">;
def : Define<"adding(x, y)", "C = below(x + y, x); V = overflows(x, y, x + y); tested(x + y)">;
def : Define<"subtracting(x, y)", "C = !below(x, y); V = overflows(x, !y, x - y); tested(x - y)">;
def : Define<"adding_carry(x, y)", [{
  sum = x + y + zext(C, width(x));
  C = below(sum, x) || C && sum == x; V = overflows(x, y, sum); tested(sum)
}]>;

// The four flags as one number, with N at the top.
def : Define<"setting(flags)", "N = bit(flags, 3); Z = bit(flags, 2); C = bit(flags, 1); V = bit(flags, 0); flags">;
def : Define<"flags_of(x, carries, has_overflowed)", "concat(has_overflowed, carries, x == 0, sign(x))">;
def : Define<"sum_flags(x, y)", "flags_of(x + y, below(x + y, x), overflows(x, y, x + y))">;
def : Define<"difference_flags(x, y)", "flags_of(x - y, !below(x, y), overflows(x, !y, x - y))">;
def : Define<"float_flags(x, y)", "concat(unordered(x, y), !fless(x, y), fequal(x, y), fless(x, y))">;

// The conditions, in the order of their encodings.
defvar Conditions = ["EQ", "NE", "HS", "LO", "MI", "PL", "VS", "VC", "HI", "LS", "GE", "LT", "GT", "LE"];
foreach number = !range(Conditions) in def : Define<Conditions[number], !cast<string>(number)>;
class CC<string name> { int N = !head(!filter(number, !range(Conditions), !eq(Conditions[number], name))); }
def : Define<"holds(condition)",
             "pick(condition >> 1, Z, C, N, V, C & !Z, !(N ^ V), !Z & !(N ^ V)) ^ bit(condition, 0)">;

// Immediates.
def : Define<"is_arithmetic(k)", "below(k, 4096) || k & !0xFFF000 == 0">;
// A rotated run of ones, repeated. Each run has two edges.
def : Define<"is_logical(k, n)", [{
  k = n == 32 ? concat(low(k, 32), low(k, 32)) : low(k, 64);
  edges = count_ones(k ^ rotate_right(k, 1));
  is_power_of_two(edges) && rotate_right(k, (128 >> trailing_zeros(edges)) & 63) == k
}]>;

// The second operand of arithmetic.
def : Define<"shifted(x, shift, n)", "pick(shift, x << n, x >> n, ashr(x, n), rotate_right(x, n))">;
def : Define<"extended(x, extension, n)", [{
  pick(extension, zext(low(x, 8), n), zext(low(x, 16), n), zext(x, n), 0,
       sext(low(x, 8), n), sext(low(x, 16), n), sext(x, n))
}]>;

// Bit fields: the low `n` bits of `x`, extended; and `x` with those of `y` at `start`.
def : Define<"field(x, n, is_signed)", "is_signed ? ashr(x << (width(x) - n), width(x) - n) : x & low_ones(n)">;
def : Define<"with_field(x, y, start, n)", "x & !(low_ones(n) << start) | (y & low_ones(n)) << start">;
def : Define<"is_field(start, n, whole)", "below(start, whole) && between(n, 1, whole - start)">;

// Addresses of 2^log bytes; see src/memory.rs. Bit 0 of a mode scales the index, and the others give its extension.
def : Define<"is_mode(mode)", "below(mode, 2) || mode >> 1 == 2 || mode >> 1 == 6">;
def : Define<"indexed(x, mode, log)", [{
  x = !bit(mode, 2) ? low(x, 64) : bit(mode, 3) ? sext(low(x, 32), 64) : zext(low(x, 32), 64);
  bit(mode, 0) ? x << log : x
}]>;

// Floats.
def : Define<"minimum(x, y)", "unordered(x, y) ? some_nan(x) : precedes(x, y) ? x : y">;
def : Define<"maximum(x, y)", "unordered(x, y) ? some_nan(x) : precedes(y, x) ? x : y">;
// A quiet NaN gives way to a number.
def : Define<"unless_quiet(x, y, both)", [{
  is_signalling(x) || is_signalling(y) || is_nan(x) && is_nan(y) ? some_nan(x) : is_nan(x) ? y : is_nan(y) ? x : both
}]>;
def : Define<"minimum_number(x, y)", "unless_quiet(x, y, precedes(x, y) ? x : y)">;
def : Define<"maximum_number(x, y)", "unless_quiet(x, y, precedes(y, x) ? x : y)">;
// These saturate, and make a NaN zero.
def : Define<"signed_integer(x, mode, n)", [{
  whole = ieee_round(x, mode); least = zext(1 << (n - 1), n);
  is_nan(x) ? 0 : is_signed(whole, n) ? to_signed(whole, n) : sign(x) ? least : !least
}]>;
def : Define<"unsigned_integer(x, mode, n)", [{
  whole = ieee_round(x, mode);
  is_nan(x) ? 0 : is_unsigned(whole, n) ? to_unsigned(whole, n) : mask(!sign(x), n)
}]>;

// Vectors. An instruction whose name ends in 2 takes narrow lanes from the upper half, or puts them there.
def : Define<"widened(v, n, is_signed)", "v = high(v, 64); each(n, v, is_signed ? sext(v, 2 * n) : zext(v, 2 * n))">;
def : Define<"paired(v, n, second)", "lanes(width(v) / n / 2, lane(v, n, 2 * i + second))">;
// The low byte of `y` is signed, and a negative one shifts right.
def : Define<"shifted_by(x, y, is_signed)", "y = low(y, 8); y >= 0 ? x << y : is_signed ? ashr(x, -y) : x >> -y">;
def : Define<"all(condition, x)", "mask(condition, width(x))">;
