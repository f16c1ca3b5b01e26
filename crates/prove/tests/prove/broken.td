// Each of these rules is wrong, and the prover must say so.

include "gisel/Combine.td"

// Plain algebra.
def sub_commutes : Rule<(G_SUB $x, $y), (G_SUB $y, $x)>;
def sdiv_is_a_shift : Rule<(G_SDIV $x, const:$c), (G_ASHR $x, (log2 $c)), (when (is_power_of_two $c))>;
def zero_is_a_power_of_two : Rule<(G_MUL $x, const:$c), (G_SHL $x, (log2 $c)), (when (eq (and $c, (sub $c, 1)), 0))>;
def abs_is_positive : Rule<(G_ICMP slt, (G_ABS $x), 0), (use 0)>;
def zext_keeps_signed_order : Rule<(G_ICMP $p, (G_ZEXT $x), (G_ZEXT $y)), (G_ICMP $p, $x, $y)>;
def inverse_is_swapped : Rule<(G_NOT (G_ICMP $p, $x, $y)), (G_ICMP (swapped $p), $x, $y)>;
def carry_is_signed_overflow : Rule<(G_UADDO $x, $y), (G_SADDO $x, $y)>;

// Wrong only at some widths.
def one_is_positive : Rule<(G_SMULO $x, 1), (use $x, 0)>;
def widths_are_powers_of_two : Rule<(G_ROTL $x, (G_AND $n, (top_bit $x))), (G_ROTL $x, $n)>;
def masks_have_32_bits : Rule<(G_AND $x, 0xffffffff), (use $x)>;
def counts_have_7_bits : Rule<(G_AND (G_CTLZ:$count $x), 127), (use $count)>;
def amounts_never_wrap : Rule<(G_SHL (G_SHL $x, $a), $b), (G_SHL $x, (G_ADD $a, $b))>;
def wide_products_are_shifts : Rule<(G_MUL nsw, $x, const:$c), (G_SHL nsw, $x, (log2 $c)),
                                    (when (is_power_of_two $c), (ugt (width $x), 32))>;

// Flags.
def regrouping_keeps_nsw : Rule<(G_ADD (G_SUB $x, $y), (G_SUB $y, $z)), (G_SUB (keep nsw), $x, $z)>;
def negation_keeps_nuw : Rule<(G_SUB $x, const:$c), (G_ADD (keep nuw), $x, (neg $c))>;
def invents_exact : Rule<(G_UDIV $x, const:$c), (G_LSHR exact, $x, (log2 $c)), (when (is_power_of_two $c))>;
def invents_disjoint : Rule<(G_XOR $x, $y), (G_OR disjoint, $x, $y)>;
def needs_nuw : Rule<(G_LSHR (G_SHL nsw, $x, $n), $n), (use $x)>;

// Poison, undef and undefined behaviour.
def select_is_or : Rule<(G_SELECT $c, 1, $x), (G_OR $c, $x)>;
def freeze_does_nothing : Rule<(G_FREEZE $x), (use $x)>;
def undef_arm_may_be_poison : Rule<(G_SELECT $c, $x, undef), (use $x)>;
def and_undef_is_undef : Rule<(G_AND $x, undef), (use undef)>;
def zext_undef_is_undef : Rule<(G_ZEXT undef), (use undef)>;
def zext_is_anyext : Rule<(G_ZEXT $x), (G_ANYEXT $x)>;
def zero_needs_no_test : Rule<(G_CTLZ $x), (G_CTLZ_ZERO_UNDEF $x)>;
def negation_is_a_division : Rule<(G_NEG $x), (G_SDIV $x, -1)>;
def extends_no_bits : Rule<(G_ASHR (G_SHL $x, const:$n), $n), (G_SEXT_INREG $x, (sub (width $x), $n)),
                           (when (ne $n, 0))>;

// Facts from analyses, and questions of cost.
def unknown_is_one : Rule<(G_AND $x, $y), (use $x), (when (eq (known_zeros $y), 0))>;
def one_sign_bit_is_enough : Rule<(G_SADDO $x, $y), (use (G_ADD $x, $y), 0), (when (ugt (sign_bits $x), 1))>;
def one_use_is_a_licence : Rule<(G_SUB (one_use (G_MUL $x, $y)), $y), (use $x)>;

// Floats.
def zeros_have_no_sign : Rule<(G_FADD $x, (float "0")), (use $x)>;
def nothing_is_nan : Rule<(G_FCMP oeq, $x, $x), (use 1)>;
def nothing_is_infinite : Rule<(G_FSUB $x, $x), (use (float "0"))>;
def select_is_minimum : Rule<(G_SELECT (G_FCMP olt, $x, $y), $x, $y), (G_FMINIMUM $x, $y)>;
def negation_may_change_a_nan : Rule<(G_FNEG $x), (G_FSUB (float "-0"), $x)>;
def fuses_without_permission : Rule<(G_FADD contract, (G_FMUL $x, $y), $z), (G_FMA $x, $y, $z)>;
def truncation_is_exact : Rule<(G_FPEXT (G_FPTRUNC $x)), (use $x)>;
def conversions_have_no_sign : Rule<(G_UITOFP $x), (G_SITOFP $x)>;
