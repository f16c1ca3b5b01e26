/* Every kind of statement. /* Comments nest. */ */
#define FAST
#ifdef FAST
defvar latency = 1;
#else
#ifndef FAST
not even tokens: "
#endif
#endif // FAST

deftype Opcode = bits<7>;
def operands;
class Unit;
class Timed<int cycles = latency, int total = !mul(cycles, 2)> { int Total = total; }
class Unit { string Label = NAME; }

class Operation<Opcode opcode, string text = NAME, bit isWide = false> : Unit {
  field bits<16> Encoding;
  bits<4> Target;
  bit Carry = ?;
  defvar width = !if(isWide, 64, 32);
  let Encoding{15...9} = opcode;
  let Encoding{8, 3-0} = {Carry, Target};
  int Width = width;
  int Bytes = !div(Width, 8);
  string Text = text;
  field int Pending = !add(Target, 1);
  assert !ne(opcode, 0), "opcode 0 is reserved, in " # NAME;
}

let Width = 16, Encoding<7-6> = 0b01 in
def 3Way : Operation<0x7f, isWide = true>, Timed<total = 9> { dag Self = (operands 3Way); }

multiclass Sized<int opcode, list<int> sizes> {
  foreach size = sizes in {
    defvar isWide = !gt(size, 32);
    if isWide then
      def _wide # size : Operation<opcode, "w", 1>;
    else if !eq(size, 8) then {
      def byte_ # NAME : Operation<!add(opcode, 1)>;
    } else
      def : Operation<opcode>;
  }
  assert !not(!empty(sizes)), "no sizes";
}
multiclass Aliased { def _alias { Unit Of = !cast<Unit>("byte_" # NAME); } }
multiclass Family<int opcode> : Sized<opcode, [8, 16]>, Aliased {
  let Carry = 1 in defm X : Sized<!add(opcode, 2), [64]>;
  defm : Sized<opcode, [32]>;
}

defm Add : Family<4>;
defset list<Unit> Shifts = {
  foreach i = {1...2, 5} in
    defm Shift # i : Sized<i, [8, 32]>, Timed<i>;
}
foreach i = 3-2 in def Count # i { list<Unit> Units = Shifts[0...i]; }

class Factorial<int n> { int Value = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.Value)); }
def Factorials { list<int> Values = [Factorial<5>.Value, Factorial<n = 3>.Value]; }
dump "shifts: " # !size(Shifts);
