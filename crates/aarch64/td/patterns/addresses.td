// Addressing modes, for accesses of 2^log bytes. src/select/hints.rs has the hints.

def : Define<"is_scaled_offset(k, log)", "k & low_ones(log) == 0 && below(k, 4096 << log)">;
def : Define<"is_offset(k, log)", "is_scaled_offset(k, log) || between(k, -256, 255)">;
// Adding a multiple of 4096 to the base, in one instruction, leaves a scaled offset.
def : Define<"is_paged_offset(k, log)", "below(abs(k & !0xFFF), 1 << 24) && k & low_ones(log) == 0">;

def offsetting : Node<[G_PTR_ADD, G_ADD]>;

foreach log = 0...4 in {
  def index#log : Matcher<i64, (ops GPR64:$Rm, any_imm:$mode), "value == indexed(Rm, mode, " # log # ")"> {
    let Bounds = "is_mode(mode)";
  }
  def address#log : Matcher<i64, (ops unknown:$base, unknown:$offset, any_imm:$mode),
                            "value == low(base, 64) + indexed(offset, mode, " # log # ")"> {
    let Bounds = "offset.is_register ? is_mode(mode) && base.is_register : mode == 0";
  }
  defvar index = !cast<Matcher>("index" # log);
  defvar at = !cast<Matcher>("address" # log);

  defvar word_mode = "4 + (e.is_signed << 3)";
  if log then
    foreach scaling = [shl, mul] in {
      defvar factor = !if(!eq(scaling, shl), log, !shl(1, log));
      let Where = "e.size == 32", Hint = "hints::is_near(s, s.reg_at(inst, 1))" in
        def : Case<index, (i64 (scaling extensionX:$e, (i64 factor))), ["e.source", word_mode # " + 1"]>;
      def : Case<index, (i64 (scaling i64:$x, (i64 factor))), ["x", "1"]>;
    }
  let Where = "e.size == 32", Hint = "hints::is_near(s, reg)" in
    def : Case<index, (i64 extensionX:$e), ["e.source", word_mode]>;
  def : Case<index, (i64 i64:$x), ["x", "0"]>;

  // A constant address is the base if the emitter can name it. Or else its anchor is made once for all offsets.
  let Hint = "hints::can_access(s, p, 0, " # log # ")" in
    def : Case<at, (i64 address:$p), ["named(p, 0)", "offset(p)", "0"]>;
  let Where = "is_offset(offset(p), " # log # ")" in def : Case<at, (i64 address:$p), ["anchor(p)", "offset(p)", "0"]>;
  let Where = "is_offset(k, " # log # ")" in {
    let Hint = "hints::can_access(s, p, k, " # log # ") && s.is_worth_offsetting(inst)" in
      def : Case<at, (i64 (offsetting address:$p, (i64 imm:$k))), ["named(p, 0)", "offset(p) + k", "0"]>;
    let Hint = "s.is_worth_offsetting(inst)" in
      def : Case<at, (i64 (offsetting i64:$x, (i64 imm:$k))), ["x", "k", "0"]>;
  }
  // An addition for each of two accesses costs what the shared sum would, and keeps no register between them.
  let Where = "is_paged_offset(k, " # log # ")",
      Hint = "hints::has_few_users(s, inst, 2) && s.is_worth_offsetting(inst)" in
    def : Case<at, (i64 (offsetting i64:$x, (i64 imm:$k))), ["x", "k", "0"]>;
  let Hint = "hints::is_worth_indexing(s, inst)" in
    def : Case<at, (i64 (offsetting i64:$x, index:$y)), ["x", "y.Rm", "y.mode"]>;
  def : Case<at, (i64 i64:$x), ["x", "0", "0"]>;
}

let Hint = "hints::can_name(s, p, 0)" in
  def : Pat<(i64 address:$p), (ADDRESS (Computed<"named(reg, offset(reg))"> $p))>;
