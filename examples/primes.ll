; Counts the primes below a million with the sieve of Eratosthenes.

@composite = internal global [1000000 x i8] zeroinitializer
@format = private unnamed_addr constant [33 x i8] c"There are %d primes below %lld.\0A\00"

declare i32 @printf(ptr, ...)

define internal void @cross_out_multiples(i64 %prime, i64 %limit) {
entry:
  %square = mul i64 %prime, %prime
  br label %test

test:
  %multiple = phi i64 [ %square, %entry ], [ %next, %cross_out ]
  %is_inside = icmp ult i64 %multiple, %limit
  br i1 %is_inside, label %cross_out, label %done

cross_out:
  %mark = getelementptr i8, ptr @composite, i64 %multiple
  store i8 1, ptr %mark
  %next = add i64 %multiple, %prime
  br label %test

done:
  ret void
}

define i32 @main() {
entry:
  br label %test

test:
  %number = phi i64 [ 2, %entry ], [ %next, %advance ]
  %count = phi i32 [ 0, %entry ], [ %total, %advance ]
  %place = getelementptr i8, ptr @composite, i64 %number
  %mark = load i8, ptr %place
  %is_prime = icmp eq i8 %mark, 0
  br i1 %is_prime, label %prime, label %advance

prime:
  call void @cross_out_multiples(i64 %number, i64 1000000)
  %one_more = add i32 %count, 1
  br label %advance

advance:
  %total = phi i32 [ %count, %test ], [ %one_more, %prime ]
  %next = add i64 %number, 1
  %is_inside = icmp ult i64 %next, 1000000
  br i1 %is_inside, label %test, label %done

done:
  call i32 (ptr, ...) @printf(ptr @format, i32 %total, i64 %next)
  ret i32 0
}
