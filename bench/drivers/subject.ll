; Twenty instructions: a loop that mixes bits.

define i64 @subject(i64 %seed, i64 %rounds) nounwind {
entry:
  %is_empty = icmp slt i64 %rounds, 1
  br i1 %is_empty, label %done, label %loop

loop:
  %round = phi i64 [ 0, %entry ], [ %next, %loop ]
  %state = phi i64 [ %seed, %entry ], [ %chosen, %loop ]
  %high = lshr i64 %state, 29
  %folded = xor i64 %state, %high
  %product = mul i64 %folded, 6364136223846793005
  %stirred = add i64 %product, %round
  %low = and i64 %stirred, 3
  %is_round = icmp eq i64 %low, 0
  %shifted = shl i64 %stirred, 7
  %other = or i64 %shifted, %low
  %chosen = select i1 %is_round, i64 %other, i64 %stirred
  %next = add i64 %round, 1
  %goes_on = icmp slt i64 %next, %rounds
  br i1 %goes_on, label %loop, label %done

done:
  %last = phi i64 [ 0, %entry ], [ %chosen, %loop ]
  %difference = sub i64 %last, %seed
  %result = ashr i64 %difference, 1
  ret i64 %result
}
