// Random trees of generic instructions, with the opcodes, types and constants that the toy's rules look for.

#include "Toy.h"

#include <random>

using namespace llvm;
using namespace TargetOpcode;

namespace {

constexpr LLT S1 = LLT::scalar(1), S8 = LLT::scalar(8), S16 = LLT::scalar(16), S32 = LLT::scalar(32),
              S64 = LLT::scalar(64), S128 = LLT::scalar(128), V2S32 = LLT::fixed_vector(2, 32),
              V4S32 = LLT::fixed_vector(4, 32), V2S64 = LLT::fixed_vector(2, 64), NxV4S32 = LLT::scalable_vector(4, 32),
              Far = LLT::pointer(3, 64);

constexpr unsigned TreeDepth = 3;

class Generator {
public:
  Generator(MachineBasicBlock &Block, unsigned Seed) : B(Block, Block.end()), MRI(*B.getMRI()), Random(Seed) {}

  void function() {
    // The copy keeps the tree alive.
    B.buildCopy(Register(Toy::V0), value(pick({S32, S32, S32, S32, S64, S64, S8, S128, V4S32, V2S64, NxV4S32, Far})));
    if (oneIn(4))
      effect();
    for (MachineInstr &MI : B.getMBB())
      for (MachineOperand &Def : MI.defs())
        if (Def.getReg().isVirtual())
          assignBank(Def.getReg());
  }

private:
  MachineIRBuilder B;
  MachineRegisterInfo &MRI;
  std::mt19937 Random;
  std::vector<Register> Values;
  unsigned Depth = 0;

  bool oneIn(unsigned Count) { return Random() % Count == 0; }

  template <typename T> T pick(std::initializer_list<T> Choices) { return Choices.begin()[Random() % Choices.size()]; }

  // The elements of a braced list are made from left to right, so the operands' order is fixed.
  Register build(unsigned Opcode, LLT Type, std::initializer_list<SrcOp> Operands) {
    MachineInstrBuilder New = B.buildInstr(Opcode).addDef(MRI.createGenericVirtualRegister(Type));
    for (const SrcOp &Operand : Operands)
      Operand.addSrcToMIB(New);
    return New.getReg(0);
  }

  Register value(LLT Type) {
    for (Register Earlier : reverse(Values))
      if (MRI.getType(Earlier) == Type && oneIn(6))
        return Earlier;
    bool IsLeaf = Depth == TreeDepth || (Depth > 0 && oneIn(3));
    ++Depth;
    Register New = IsLeaf ? leaf(Type) : operation(Type);
    --Depth;
    Values.push_back(New);
    return New;
  }

  Register leaf(LLT Type) {
    if (oneIn(16))
      return build(G_IMPLICIT_DEF, Type, {});
    if (Type.isPointer() || Type.isScalableVector() || oneIn(2))
      return build(COPY, Type, {Register(Toy::V1)});
    return constant(Type);
  }

  Register constant(LLT Type) {
    int64_t Number = pick({0, 0, 1, -1, -1, 2, 3, 7, -5, 65535, -9000});
    return B.buildConstant(Type, APInt(64, Number).sextOrTrunc(Type.getScalarSizeInBits())).getReg(0);
  }

  Register operation(LLT Type) {
    if (Type.isPointer())
      return oneIn(2) ? build(G_PTR_ADD, Type, {value(Type), value(S64)})
                      : build(G_XOR, Type, {leaf(Type), leaf(Type)});
    if (Type.isScalableVector())
      return build(pick({G_ADD, G_SUB}), Type, {value(Type), value(Type)});
    if (oneIn(2))
      return arithmetic(Type);
    if (Type.isVector())
      return vector(Type);
    return (this->*pick({&Generator::conversion, &Generator::load, &Generator::floating, &Generator::comparison,
                         &Generator::intrinsic, &Generator::irregular}))(Type);
  }

  Register arithmetic(LLT Type) {
    if (oneIn(8))
      return nested(Type);
    if (oneIn(5))
      return build(pick({G_CTPOP, G_CTLZ, G_ABS, G_BSWAP, G_FREEZE, COPY}), Type, {value(Type)});
    unsigned Opcode = pick({G_ADD, G_ADD,  G_ADD,  G_SUB,  G_SUB,  G_MUL,  G_MUL,  G_AND,  G_OR,   G_XOR, G_XOR,
                            G_SHL, G_LSHR, G_ASHR, G_SDIV, G_UDIV, G_UREM, G_SMAX, G_SMIN, G_UMAX, G_UMIN});
    return build(Opcode, Type, {value(Type), value(Type)});
  }

  // Shapes that chance alone seldom makes, with the operands in either order.
  Register nested(LLT Type) {
    auto [Outer, Inner] = pick({std::pair{G_SMIN, G_ABS}, {G_OR, G_LSHR}, {G_ADD, G_MUL}, {G_XOR, G_XOR}});
    Register Shared = value(Type);
    Register First = Inner == G_ABS ? build(Inner, Type, {Shared}) : build(Inner, Type, {Shared, leaf(Type)});
    Register Second = oneIn(2) ? Shared : leaf(Type);
    if (oneIn(4))
      Second = build(COPY, Type, {Second});
    return oneIn(2) ? build(Outer, Type, {First, Second}) : build(Outer, Type, {Second, First});
  }

  Register vector(LLT Type) {
    LLT Element = Type.getElementType();
    if (Type.getNumElements() == 2)
      return build(G_BUILD_VECTOR, Type, {value(Element), value(Element)});
    switch (Random() % 4) {
    case 0:
      return build(Toy::G_SPLAT, Type, {value(Element)});
    case 1:
      return build(G_BITCAST, Type, {value(pick({V4S32, V2S64}))});
    case 2:
      return build(G_CONCAT_VECTORS, Type, {value(V2S32), value(V2S32)});
    default:
      Register Wide = build(G_CONCAT_VECTORS, LLT::fixed_vector(6, 32), {leaf(V2S32), leaf(V2S32), leaf(V2S32)});
      return B.buildShuffleVector(Type, Wide, Wide, {0, 2, 5, 1}).getReg(0);
    }
  }

  Register conversion(LLT Type) {
    LLT From = pick({S8, S32, S64, S128});
    if (Type.getSizeInBits() < 128 && oneIn(4))
      return build(G_TRUNC, Type, {conversion(Type == S64 ? S128 : S64)});
    if (From == Type)
      return build(G_BITCAST, Type, {value(From)});
    bool Narrows = From.getSizeInBits() > Type.getSizeInBits();
    return build(Narrows ? G_TRUNC : pick({G_ZEXT, G_SEXT, G_ANYEXT}), Type, {value(From)});
  }

  Register address() { return leaf(pick({LLT::pointer(0, 64), LLT::pointer(0, 64), Far, LLT::pointer(7, 128)})); }

  MachineMemOperand *access(MachineMemOperand::Flags Kind, LLT Type) {
    MachinePointerInfo Place(pick({0u, 0u, 0u, 3u, 100u}));
    Align Alignment(pick({4, 4, 16}));
    AtomicOrdering Ordering =
        oneIn(2) ? AtomicOrdering::NotAtomic : pick({AtomicOrdering::Monotonic, AtomicOrdering::Acquire});
    return B.getMF().getMachineMemOperand(Place, Kind, Type, Alignment, AAMDNodes(), nullptr, SyncScope::System,
                                          Ordering);
  }

  LLT noWiderThan(LLT Type) { return Type == S8 ? S8 : pick({S8, S16, Type, Type}); }

  Register load(LLT Type) {
    LLT InMemory = noWiderThan(Type);
    Register Loaded = build(InMemory == Type ? G_LOAD : pick({G_LOAD, G_SEXTLOAD, G_ZEXTLOAD}), Type, {address()});
    MRI.getVRegDef(Loaded)->addMemOperand(B.getMF(), access(MachineMemOperand::MOLoad, InMemory));
    return Loaded;
  }

  Register floating(LLT Type) {
    if (Type != S32 && Type != S64)
      return leaf(Type);
    if (oneIn(4))
      return B.buildFConstant(Type, pick({0.0, 1.0, 2.0})).getReg(0);
    unsigned Opcode = pick({G_FNEG, G_FNEG, G_FADD, G_STRICT_FADD, G_FSUB, G_FMUL});
    Register Result = Opcode == G_FNEG ? build(Opcode, Type, {floatOperand(Type)})
                                       : build(Opcode, Type, {floatOperand(Type), floatOperand(Type)});
    for (auto Flag : {MachineInstr::FmNsz, MachineInstr::FmNoNans, MachineInstr::FmArcp, MachineInstr::FmAfn})
      if (oneIn(2))
        MRI.getVRegDef(Result)->setFlag(Flag);
    return Result;
  }

  Register comparison(LLT Type) {
    bool Selects = Type != S32 || oneIn(2);
    LLT Flag = Selects ? S1 : Type;
    CmpInst::Predicate Predicate = pick({CmpInst::ICMP_SLT, CmpInst::ICMP_EQ, CmpInst::FCMP_OLT, CmpInst::FCMP_OEQ});
    Register Holds = CmpInst::isIntPredicate(Predicate)
                         ? build(G_ICMP, Flag, {Predicate, value(S32), value(S32)})
                         : build(G_FCMP, Flag, {Predicate, floatOperand(S32), floatOperand(S32)});
    return Selects ? build(G_SELECT, Type, {Holds, value(Type), value(Type)}) : Holds;
  }

  Register floatOperand(LLT Type) { return oneIn(3) ? floating(Type) : build(COPY, Type, {Register(Toy::F0)}); }

  Register call(unsigned Opcode, Intrinsic::ID Callee, LLT Type, std::initializer_list<SrcOp> Operands) {
    MachineInstrBuilder New = B.buildInstr(Opcode).addDef(MRI.createGenericVirtualRegister(Type));
    New.addIntrinsicID(Callee);
    for (const SrcOp &Operand : Operands)
      Operand.addSrcToMIB(New);
    return New.getReg(0);
  }

  Register intrinsic(LLT Type) {
    switch (Random() % 5) {
    case 0:
      return call(G_INTRINSIC, Intrinsic::toy_lane, Type, {value(V4S32), pick<int64_t>({0, 2, 9})});
    case 1:
      return call(pick({G_INTRINSIC, G_INTRINSIC_CONVERGENT}), Intrinsic::toy_vote, Type, {value(Type)});
    case 2:
      return call(G_INTRINSIC, Intrinsic::ctpop, Type, {value(Type)});
    default:
      return call(G_INTRINSIC, Intrinsic::toy_average, Type, {value(Type), value(Type)});
    }
  }

  // Instructions with an immediate or with two results.
  Register irregular(LLT Type) {
    if (Type != S8 && oneIn(3))
      return build(G_SEXT_INREG, Type, {value(Type), pick<int64_t>({8, 16})});
    if (oneIn(2))
      return B.buildInstr(G_SDIVREM, {Type, Type}, {value(Type), value(Type)}).getReg(Random() % 2);
    Register Whole = build(G_MERGE_VALUES, LLT::scalar(2 * Type.getSizeInBits()), {value(Type), value(Type)});
    Register Half = B.buildUnmerge(Type, Whole).getReg(Random() % 2);
    return oneIn(2) ? Half : build(G_FREEZE, Type, {Half});
  }

  // An instruction whose result, if it has one, is not used.
  void effect() {
    Register Address = address(), Stored = oneIn(2) ? leaf(S32) : value(S32);
    switch (Random() % 5) {
    case 0:
      B.buildBr(B.getMBB());
      break;
    case 1:
      B.buildInstr(G_INTRINSIC_W_SIDE_EFFECTS).addIntrinsicID(Intrinsic::toy_touch).addUse(Address);
      break;
    case 2:
      B.buildAtomicRMWAdd(MRI.createGenericVirtualRegister(S32), Address, Stored,
                          *access(MachineMemOperand::MOLoad | MachineMemOperand::MOStore, S32));
      break;
    default:
      B.buildStore(Stored, Address, *access(MachineMemOperand::MOStore, noWiderThan(S32)));
    }
  }

  // Mostly the bank that the value's instructions want.
  void assignBank(Register Value) {
    auto WantsFloat = [](const MachineOperand &Operand) {
      unsigned Opcode = Operand.getParent()->getOpcode();
      return is_contained({G_FCONSTANT, G_FNEG, G_FADD, G_STRICT_FADD, G_FSUB, G_FMUL}, Opcode) ||
             (Opcode == G_FCMP && Operand.isUse());
    };
    bool IsFloat = MRI.getType(Value).isVector() || any_of(MRI.reg_operands(Value), WantsFloat);
    Bank Chosen = IsFloat != oneIn(16) ? FloatBank : IntegerBank;
    MRI.setRegBank(Value, B.getMF().getSubtarget().getRegBankInfo()->getRegBank(Chosen));
  }
};

} // namespace

void fillAtRandom(MachineFunction &MF, unsigned Seed) {
  MF.push_back(MF.CreateMachineBasicBlock());
  Generator(MF.front(), Seed).function();
}
