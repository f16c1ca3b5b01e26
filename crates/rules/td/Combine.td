// The vocabulary of combine rules. docs/combines.md explains the language.
//
// A file of rules includes this one and no target description: both define words such as `add`.

#ifndef GISEL_COMBINE_TD
#define GISEL_COMBINE_TD

class Word;
def defs : Word;
def root : Word;
def match : Word;
def apply : Word;
def when : Word;
def use : Word;

// The long form, in which instructions list their results first and may stand side by side.
class GICombineRule<dag roots, dag pattern, dag replacement> {
  dag Defs = roots;
  dag Match = pattern;
  dag Apply = replacement;
}

// The short form: one tree becomes another. `$root` names the value that is replaced.
class Rule<dag from, dag to, dag conditions = (when)>
    : GICombineRule<(defs root:$root), (match from:$root, conditions), (apply to:$root)>;

// A word that stands for `body`, with its arguments in place of the parameters.
def args : Word;
class Macro<dag parameters, dag body> : Word {
  dag Parameters = parameters;
  dag Body = body;
}

// Opcodes. `Stem` is for the names of rules that a `foreach` makes: "add" for G_ADD.
class Opcode : Word {
  string Stem = !tolower(!substr(NAME, 2));
}
foreach name = ["ADD", "SUB", "MUL", "AND", "OR", "XOR", "UMULH", "SMULH", "SMIN", "SMAX", "UMIN", "UMAX", "ABDS",
                "ABDU", "UADDSAT", "SADDSAT", "USUBSAT", "SSUBSAT", "SDIV", "UDIV", "SREM", "UREM", "SDIVREM",
                "UDIVREM", "SHL", "LSHR", "ASHR", "ROTL", "ROTR", "USHLSAT", "SSHLSAT", "FSHL", "FSHR", "UBFX", "SBFX",
                "UADDO", "SADDO", "UMULO", "SMULO", "USUBO", "SSUBO", "UADDE", "SADDE", "USUBE", "SSUBE", "ABS",
                "BSWAP", "BITREVERSE", "FREEZE", "CTLZ", "CTTZ", "CTLZ_ZERO_UNDEF", "CTTZ_ZERO_UNDEF", "CTPOP",
                "SCMP", "UCMP", "TRUNC", "ANYEXT", "ZEXT", "SEXT", "SEXT_INREG", "PTR_ADD", "PTRMASK", "PTRTOINT",
                "INTTOPTR", "ICMP", "FCMP", "SELECT", "FADD", "FSUB", "FMUL", "FDIV", "FREM", "FMA", "FMAD",
                "FMULADD", "FMINNUM", "FMAXNUM", "FMINIMUM", "FMAXIMUM", "FMINIMUMNUM", "FMAXIMUMNUM", "FCOPYSIGN",
                "FNEG", "FABS", "FSQRT", "FCANONICALIZE", "FCEIL", "FFLOOR", "FRINT", "FNEARBYINT", "INTRINSIC_TRUNC",
                "INTRINSIC_ROUND", "INTRINSIC_ROUNDEVEN", "FPEXT", "FPTRUNC", "FPTOSI", "FPTOUI", "FPTOSI_SAT",
                "FPTOUI_SAT", "SITOFP", "UITOFP"] in
  def "G_" # name : Opcode;

class Flag : Word;
foreach name = ["nuw", "nsw", "exact", "nneg", "disjoint", "samesign", "nusw", "inbounds", "unpredictable", "nnan",
                "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "fast"] in
  def "" # name : Flag;

// Predicates. Those of G_ICMP also compare numbers.
class Predicate : Word;
foreach name = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle", "never", "oeq", "ogt", "oge",
                "olt", "ole", "one", "ord", "uno", "ueq", "une", "always"] in
  def "" # name : Predicate;

foreach name = [
    // Types.
    "i1", "i8", "i16", "i32", "i64", "i128", "type_of",
    // Operands and flags.
    "const", "undef", "keep",
    // Numbers.
    "add", "sub", "mul", "udiv", "urem", "and", "or", "xor", "not", "shl", "lshr", "ashr", "leading_zeros",
    "trailing_zeros", "count_ones", "unsigned", "signed", "as", "choose", "float", "width", "known_zeros",
    "known_ones", "sign_bits",
    // Predicates.
    "inverse", "swapped",
    // Conditions.
    "holds", "is", "has", "never_poison", "never_nan", "unused", "one_use", "is_constant", "is_vector",
    "decides_branch", "feeds_address", "before_legalization", "optimizing",
    "legal", "prefers", "keeps_addressing"] in
  def "" # name : Word;

def G_NOT : Macro<(args $x), (G_XOR $x, -1)>;
def G_NEG : Macro<(args $x), (G_SUB 0, $x)>;

def neg : Macro<(args $a), (sub 0, $a)>;
def log2 : Macro<(args $a), (trailing_zeros $a)>;
def low_mask : Macro<(args $count), (not (shl -1, $count))>;
def high_mask : Macro<(args $count), (not (lshr -1, $count))>;
def signed_max : Macro<(args), (lshr -1, 1)>;
def signed_min : Macro<(args), (not signed_max)>;
def umin : Macro<(args $a, $b), (choose (ult $a, $b), $a, $b)>;
def umax : Macro<(args $a, $b), (choose (ult $a, $b), $b, $a)>;
def top_bit : Macro<(args $x), (sub (width $x), 1)>;

def is_power_of_two : Macro<(args $a), (and (ne $a, 0), (eq (and $a, (sub $a, 1)), 0))>;
// Ones from bit 0 up, and then only zeros.
def is_low_mask : Macro<(args $a), (and (ne $a, 0), (eq (and $a, (add $a, 1)), 0))>;
def is_subset : Macro<(args $a, $b), (eq (and $a, (not $b)), 0)>;

// Bounds that follow from known bits.
def possible_ones : Macro<(args $x), (not (known_zeros $x))>;
def least_signed : Macro<(args $x), (or (known_ones $x), (and (possible_ones $x), signed_min))>;
def greatest_signed : Macro<(args $x), (and (possible_ones $x), (or (known_ones $x), signed_max))>;
def is_non_negative : Macro<(args $x), (slt (known_zeros $x), 0)>;
def is_non_zero : Macro<(args $x), (ne (known_ones $x), 0)>;

#endif
