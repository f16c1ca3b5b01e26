// AVX-512: the mask registers' own instructions.

foreach lane = [8, 16, 32, 64] in {
  defvar letter = !substr("bwdq", !sub(!logtwo(lane), 3), 1);
  defvar L = !toupper(letter);
  defvar is_long = !ge(lane, 32);
  defvar is_upper = !or(!eq(lane, 16), !eq(lane, 64));
  defvar escape = !if(is_upper, 0x0F00, 0x660F00);
  defvar memory = !cast<Memory>("mem" # lane);

  let OperandBits = !if(is_long, 64, 32), Foldable = false in {
    foreach row = !range(6) in let VexBits = 256 in {
      defvar name = !strconcat("k", Nth<["and", "andn", "or", "xnor", "xor", "add"], row>.Text, letter);
      defvar opcode = [0x41, 0x42, 0x45, 0x46, 0x47, 0x4A][row];
      def !toupper(name) : Inst<!add(escape, opcode), name # " $reg, $vvvv, $rm", (outs KR:$reg),
                                (ins KR:$vvvv, KR:$rm)>;
    }
    let VexBits = 128 in {
      def KNOT#L : Inst<!add(escape, 0x44), "knot" # letter # " $reg, $rm", (outs KR:$reg), (ins KR:$rm)>;
      let Defs = [EFLAGS] in {
        def KORTEST#L : Inst<!add(escape, 0x98), "kortest" # letter # " $reg, $rm", (outs), (ins KR:$reg, KR:$rm)>;
        def KTEST#L : Inst<!add(escape, 0x99), "ktest" # letter # " $reg, $rm", (outs), (ins KR:$reg, KR:$rm)>;
      }
      defm KMOV#L : RegOrMem<!add(escape, 0x90), "kmov" # letter # " $reg, $rm", (outs KR:$reg), (ins), KR, memory>;
      def KMOV#L#_STORE : Store<!add(escape, 0x91), "kmov" # letter # " $rm, $reg", memory, (ins KR:$reg)>;
    }
  }

  defvar general = !if(!eq(lane, 64), GR64, GR32);
  defvar across = !if(is_long, 0xF20F00, escape);
  let VexBits = 128, OperandBits = !if(!eq(lane, 64), 64, 32), Foldable = false in {
    def KMOV#L#_IN : Inst<!add(across, 0x92), "kmov" # letter # " $reg, $rm", (outs KR:$reg), (ins general:$rm)>;
    def KMOV#L#_OUT : Inst<!add(across, 0x93), "kmov" # letter # " $reg, $rm", (outs general:$reg), (ins KR:$rm)>;
  }

  let OperandBits = !if(is_upper, 64, 32) in {
    foreach side = ["r", "l"] in let VexBits = 128 in
      def KSHIFT#!toupper(side)#L : Inst<!add(0x660F3A30, is_long, !if(!eq(side, "l"), 2, 0)),
                                         "kshift" # side # letter # " $reg, $rm, $imm", (outs KR:$reg),
                                         (ins KR:$rm, imm8:$imm)>;
    // Between a mask and the signs of lanes.
    foreach size = EvexSizes in let VexBits = size, IsEvex = true in {
      defvar regs = Held<size>.Regs;
      def VPMOVM2#L#Evex<size>.Suffix
          : Inst<!if(is_long, 0xF30F3838, 0xF30F3828), "vpmovm2" # letter # " $reg, $rm", (outs regs:$reg),
                 (ins KR:$rm)>;
      def VPMOV#L#"2M"#Evex<size>.Suffix
          : Inst<!if(is_long, 0xF30F3839, 0xF30F3829), "vpmov" # letter # "2m $reg, $rm", (outs KR:$reg),
                 (ins regs:$rm)>;
    }
  }
}

foreach row = !range(3) in let VexBits = 256, OperandBits = !if(!eq(row, 2), 64, 32) in {
  defvar name = !strconcat("kunpck", Nth<["bw", "wd", "dq"], row>.Text);
  def !toupper(name) : Inst<!if(row, 0x0F4B, 0x660F4B), name # " $reg, $vvvv, $rm", (outs KR:$reg),
                            (ins KR:$vvvv, KR:$rm)>;
}

foreach size = EvexSizes in let VexBits = size, IsEvex = true in {
  defvar outputs = (outs Held<size>.Regs:$reg);
  let OperandBits = 64 in
    def VPBROADCASTMB2Q#Evex<size>.Suffix : Inst<0xF30F382A, "vpbroadcastmb2q $reg, $rm", outputs, (ins KR:$rm)>;
  def VPBROADCASTMW2D#Evex<size>.Suffix : Inst<0xF30F383A, "vpbroadcastmw2d $reg, $rm", outputs, (ins KR:$rm)>;
}
