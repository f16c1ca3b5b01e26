// The pattern language.
//
// Patterns are tried from the one that covers most, and then in order of definition. A node below the root matches
// only if its instruction is in the root's block and has no other user; a load also needs nothing in between that
// writes memory. Any register operand may be given a constant, which is then selected just before its user.
//
// What a pattern needs in order to be right is said in formulas, which the prover reads. Rust code may only decide
// whether a pattern is worth using. It sees the selector as `s`, and whatever is in scope where the generated selector
// is included. docs/patterns.md has the whole language.

def set;
def node;

class SDTypeConstraint<int value> { int OperandNum = value; }
class SDTCisVT<int value, ValueType type> : SDTypeConstraint<value> { ValueType VT = type; }
class SDTCisInt<int value> : SDTypeConstraint<value>;
class SDTCisFP<int value> : SDTypeConstraint<value>;
class SDTCisVec<int value> : SDTypeConstraint<value>;
class SDTCisSameAs<int value, int other> : SDTypeConstraint<value> { int OtherOperandNum = other; }
class SDTCisSameNumEltsAs<int value, int other> : SDTypeConstraint<value> { int OtherOperandNum = other; }
class SDTCisSameSizeAs<int value, int other> : SDTypeConstraint<value> { int OtherOperandNum = other; }
class SDTCisEltOfVec<int value, int vector> : SDTypeConstraint<value> { int OtherOpNum = vector; }

// Constraints number the results first, then the operands.
class SDTypeProfile<int results, int operands, list<SDTypeConstraint> constraints> {
  int NumResults = results;
  int NumOperands = operands;
  list<SDTypeConstraint> Constraints = constraints;
}

class SDNodeProperty;
def SDNPCommutative : SDNodeProperty;
// The instruction ends with a memory access, which the pattern does not list.
def SDNPMemOperand : SDNodeProperty;

class SDPatternOperator;

// Switches off the pattern that uses it, for multiclasses.
def null_frag : SDPatternOperator;

// Matches the generic instructions that `opcodes` names, with spaces between. Its operands are theirs.
class SDNode<string opcodes, SDTypeProfile profile, list<SDNodeProperty> properties = []> : SDPatternOperator {
  string Opcode = opcodes;
  SDTypeProfile TypeProfile = profile;
  list<SDNodeProperty> Properties = properties;
  // Where each operand is among the instruction's inputs, if not in the same place.
  list<int> InputOrder = [];
}

class SDTExactly<int results, list<ValueType> types>
    : SDTypeProfile<results, !sub(!size(types), results),
                    !foldl([]<SDTypeConstraint>, types, earlier, type,
                           !listconcat(earlier, [SDTCisVT<!size(earlier), type>]))>;

// Matches a call of the target intrinsic `name`, which is given in full, with "llvm." first.
class IntrinsicNode<string name, list<ValueType> results, list<ValueType> parameters>
    : SDNode<"G_INTRINSIC G_INTRINSIC_W_SIDE_EFFECTS", SDTExactly<!size(results), !listconcat(results, parameters)>> {
  string IntrinsicName = name;
  let InputOrder = !range(1, !add(!size(parameters), 1));
}

// Matches an interned value. In a result it is an immediate, unless it is written as a register operand.
class ConstantNode<string kind, list<SDTypeConstraint> constraints> : SDNode<"", SDTypeProfile<1, 0, constraints>> {
  string Kind = kind;
}

// Matches an operand that is no value, and copies it as it is.
class OperandNode<list<SDTypeConstraint> constraints> : SDNode<"", SDTypeProfile<1, 0, constraints>>;

// Computes an operand of the result. The code sees the matched `operand`, its register `reg` and its value `imm`
// (an `i64`) where it has them, may change `s`, and gives anything that converts to an `Operand`.
class SDNodeXForm<code function> {
  code XFormFunction = function;
  code Formula = "";
}

// The same by a formula over `imm` and `reg`, so that it can be proved.
class Computed<code formula> : SDNodeXForm<""> { let Formula = formula; }

def NOOP_SDNodeXForm : SDNodeXForm<"">;
// An immediate, for an operand of another type.
def as_imm : Computed<"imm">;
// The address of a constant's bytes in the pool, or of a constant address's anchor.
def as_address : SDNodeXForm<"s.address_of(reg)">;

// A tree with holes, or several to choose from. The predicate sees the root's value `reg` and instruction `inst`.
class PatFrags<dag operands, list<dag> fragments, code predicate = "", SDNodeXForm transform = NOOP_SDNodeXForm>
    : SDPatternOperator {
  dag Operands = operands;
  list<dag> Fragments = fragments;
  code PredicateCode = predicate;
  code ImmediateCode = "";
  SDNodeXForm OperandTransform = transform;
  // A formula over `imm`, or over the facts of the root's access.
  code Holds = "";
  // Flags that the root must have, such as "DISJOINT".
  list<string> NeededFlags = [];
}

class PatFrag<dag operands, dag fragment, code predicate = "", SDNodeXForm transform = NOOP_SDNodeXForm>
    : PatFrags<operands, [fragment], predicate, transform>;

class PatLeaf<dag fragment, code predicate = "", SDNodeXForm transform = NOOP_SDNodeXForm>
    : PatFrag<(ops), fragment, predicate, transform>;

// A tree with holes, for results.
class OutPatFrag<dag operands, dag fragment> : PatFrag<operands, fragment>;

// Matches a value by Rust code: `function` is a `fn(&mut Selector, Reg) -> Option<[Operand; count]>`. It may intern
// constants but must not add instructions. To be the root of a pattern it lists the nodes that it can stand for.
class ComplexPattern<ValueType type, int count, string function, list<SDNode> roots = [], int complexity = -1> {
  ValueType Ty = type;
  int NumOperands = count;
  string SelectFunc = function;
  list<SDNode> RootNodes = roots;
  int Complexity = complexity;
}

// Finds parts of a value by the first of its `Case`s that matches. `promise` is a formula that says how `value` follows
// from the parts. Each case is proved to keep it, and it is all that the proof of a user knows.
class Cases<ValueType type, dag parts, code promise> {
  ValueType Subject = type;
  dag Parts = parts;
  code Promise = promise;
  // What holds of the parts alone, even where the value is poison.
  code Bounds = "";
  // How many cases deep it looks. Below that, only a case without an instruction matches.
  int Depth = 4;
  // A part of a register class may be no register, or a constant address.
  bit AllowsAbsent = false;
}

// Stands in a source, and fails if no case matches.
class Matcher<ValueType type, dag parts, code promise, list<SDNode> roots = [], int complexity = -1>
    : ComplexPattern<type, !size(parts), "", roots, complexity>, Cases<type, parts, promise>;

// One part of what a matcher found: `(Part<"base"> $address)`.
class Part<string name> : SDNodeXForm<""> { string PartName = name; }

// Stands in a result or a formula, and gives one number. Its cases may build instructions, so its promise may speak of
// the flags. Its last case must match everything.
class Builder<ValueType type, dag part, code promise> : Computed<NAME # "(reg)">, Cases<type, part, promise>;

// A comparison predicate: a variant of `IntPredicate` or `FloatPredicate`.
class CondCode<string kind, string variant> {
  string Operand = "Operand::" # kind # "(" # kind # "::" # variant # ")";
}

class Pattern<dag source, list<dag> results> {
  dag PatternToMatch = source;
  list<dag> ResultInstrs = results;
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
  // Match nodes that have other users or are in other blocks too, which computes them again. Never a load.
  bit FoldsShared = 0;
  // A formula over the names of the source, which must hold.
  code Where = "";
  // Rust that must give true. It sees those names, and the root's `reg` and `inst`.
  code Hint = "";
  // If set, why the solver cannot decide it. It is then tested, and not proved.
  string Stalls = "";
}

class Pat<dag source, dag result> : Pattern<source, [result]>;

// Cases are tried in order of definition. The root may have other users and be in any block. `parts` are formulas over
// the names of the source, and `builds` lists instructions: `(BUILDS (CMP $a, $b))`.
class Case<Cases owner, dag source, list<string> parts, dag builds = (BUILDS)> : Pattern<source, [builds]> {
  Cases Owner = owner;
  list<string> PartFormulas = parts;
  // In place of the formulas, Rust that gives an `Option` of a tuple of the parts. It is assumed to keep the promise.
  code PartsCode = "";
}
