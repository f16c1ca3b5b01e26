; A select whose condition is undef gives either value, and never some limbs of each.

@zeros = global i1024 0
@ones = global i1024 -1

define i32 @main() {
  %zeros = load volatile i1024, ptr @zeros
  %ones = load volatile i1024, ptr @ones
  %chosen = select i1 undef, i1024 %zeros, i1024 %ones
  %either = freeze i1024 %chosen
  %is.zeros = icmp eq i1024 %either, 0
  %is.ones = icmp eq i1024 %either, -1
  %is.whole = or i1 %is.zeros, %is.ones
  %status = select i1 %is.whole, i32 0, i32 1
  ret i32 %status
}
