def toy_in_code : GICombineRule<
  (defs root:$root, unsigned_matchinfo:$amount),
  (match (wip_match_opcode G_ADD, G_SPLAT):$root, [{
    ${amount} = MRI.getType(${root}->getOperand(0).getReg()).getScalarSizeInBits();
    return ${root}->getOperand(0).getReg().virtRegIndex() % 2 == 1;
  }]),
  (apply [{ ${amount} /= 2; }], [{ B.buildAssertZExt(${root}->getOperand(0), ${root}->getOperand(1), ${amount}); }],
         [{ ${root}->eraseFromParent(); }])>;

def toy_combine_form : GICombineRule<
  (defs root:$d),
  (combine (G_FNEG $n, $a):$inner, (G_FNEG $d, $n):$outer, [{
    if (${inner}->getFlag(MachineInstr::FmAfn))
      return false;
    Helper.replaceSingleDefInstWithReg(*${outer}, ${a}.getReg());
  }])>;

def toy_identity : GICombineRule<
  (defs root:$d),
  (match (G_ADD i32:$d, $a, 0)),
  (apply (GIReplaceReg $d, $a))>;

def toy_replace_with_new : GICombineRule<
  (defs root:$d),
  (match (G_SUB $d, $a, $a), [{ return !MRI.getType(${a}.getReg()).isVector(); }]),
  (apply (G_CONSTANT GITypeOf<"$a">:$zero, (GITypeOf<"$a"> 0)), (GIReplaceReg $d, $zero))>;

def toy_inferred_types : GICombineRule<
  (defs root:$d),
  (match (G_CONSTANT $k, 3), (G_MUL $d, $a, $k)),
  (apply (G_MUL $twice, $a, 2), (G_ADD $d, $twice, $a))>;

def toy_flags : GICombineRule<
  (defs root:$d),
  (match (G_FSUB $d, $a, $b, (MIFlags FmNsz, FmNoNans, (not FmArcp))):$old),
  (apply (G_FNEG f32:$n, $b), (G_FADD $d, $a, $n, (MIFlags $old, FmReassoc, (not FmNsz, FmAfn))))> {
  let Predicates = [HasVectors];
}

def toy_erase : GICombineRule<
  (defs root:$store),
  (match (G_IMPLICIT_DEF $a), (G_STORE $a, $at):$store),
  (apply (GIEraseRoot))>;

def toy_new_store : GICombineRule<
  (defs root:$store),
  (match (G_FREEZE $f, $a), (G_STORE $f, $at):$store),
  (apply (G_STORE $a, $at):$store)>;

def toy_variadic : GICombineRule<
  (defs root:$d),
  (match (G_CONCAT_VECTORS $d, $a, GIVariadic<2, 5>:$rest)),
  (apply (G_BUILD_VECTOR $d, $a, $rest))>;

def toy_splat_of_two : GICombineRule<
  (defs root:$d),
  (match (G_BUILD_VECTOR $d, $a, $a)),
  (apply (G_SPLAT $d, $a))>;

def toy_unmerge : GICombineRule<
  (defs root:$d),
  (match (G_MERGE_VALUES $m, $x, $y), (G_UNMERGE_VALUES $a, $b, $m), (G_FREEZE $d, $b)),
  (apply (G_FREEZE $d, $y))>;

def toy_intrinsic : GICombineRule<
  (defs root:$d),
  (match (int_ctpop $d, $a)),
  (apply (int_bswap $d, $a))>;

def toy_extension : GICombinePatFrag<(outs root:$out), (ins $in, gi_imm:$limit), [
  (pattern (G_ZEXT $out, $in), [{ return MRI.getType(${in}.getReg()).getSizeInBits() < ${limit}; }]),
  (pattern (G_TRUNC $narrow, $in), (G_SEXT $out, $narrow))]>;
def toy_is_virtual : GICombinePatFrag<(outs), (ins $reg), [(pattern [{ return ${reg}.getReg().isVirtual(); }])]>;

def toy_fragments : GICombineRule<
  (defs root:$d),
  (match (toy_extension $wide, $a, 32), (G_TRUNC $d, $wide), (toy_is_virtual $d)),
  (apply (G_SEXT_INREG $d, $a, 8))>;

def toy_memory : GICombineGroup<[toy_erase, toy_new_store]>;

class Combiner<list<GICombine> rules> : GICombiner<"ToyCombinerImpl", rules> {
  let CombineAllMethodName = "tryRules";
}

def GenericCombiner : Combiner<[all_combines]>;

def ToyCombiner : Combiner<[
  toy_identity, toy_in_code, toy_combine_form, toy_replace_with_new, toy_inferred_types, toy_flags, toy_memory,
  toy_variadic, toy_splat_of_two, toy_unmerge, toy_intrinsic, toy_fragments]>;
