// Gathers and scatters. Each clears its mask as it goes, and a gather faults if two of its registers are the same. So
// what they overwrite are early results, into which the emitter first copies the inputs $others and $wanted.

foreach lane = [32, 64] in
  foreach index = [32, 64] in
    foreach is_float = [0, 1] in
      foreach size = EvexSizes in {
        defvar count = !div(size, !if(!eq(index, 64), 64, lane));
        defvar values = Held<!mul(count, lane)>.Regs;
        defvar memory = !cast<Memory>("scattered" # !if(!lt(!mul(count, index), 128), 128, !mul(count, index)));
        defvar step = !add(!eq(index, 64), !mul(is_float, 2));
        defvar start = !if(is_float, "v", "vp");
        defvar end = !strconcat(!if(!eq(index, 32), "d", "q"),
                                !if(is_float, !if(!eq(lane, 32), "ps", "pd"), !if(!eq(lane, 32), "d", "q")));
        defvar gather = start # "gather" # end;
        defvar scatter = start # "scatter" # end;
        let VexBits = size, OperandBits = lane, Foldable = false in {
          if !lt(size, 512) then let Constraints = "@earlyclobber $reg, @earlyclobber $vvvv" in
            def !toupper(gather)#!if(!eq(size, 256), "Y", "")
                : Inst<!add(0x660F3890, step), gather # " $reg, $rm, $vvvv", (outs values:$reg, values:$vvvv),
                       (ins memory:$rm, values:$others, values:$wanted)>;
          let IsEvex = true, DisplacementUnit = !div(lane, 8) in {
            let Constraints = "@earlyclobber $reg, @earlyclobber $mask" in
              def !toupper(gather)#Evex<size>.Suffix
                  : Inst<!add(0x660F3890, step), gather # " $reg, $rm", (outs values:$reg, KR:$mask),
                         (ins memory:$rm, values:$others, KR:$wanted)>;
            let Constraints = "@earlyclobber $mask", mayLoad = false, mayStore = true in
              def !toupper(scatter)#Evex<size>.Suffix
                  : Inst<!add(0x660F38A0, step), scatter # " $rm, $reg", (outs KR:$mask),
                         (ins memory:$rm, values:$reg, KR:$wanted)>;
          }
        }
      }
