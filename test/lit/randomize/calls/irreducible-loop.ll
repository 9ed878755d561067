; A loop with two ways in cycles through paddings too, and a call after it does not.
; RUN: %opt -passes=riffle-calls -riffle-seed=1 -riffle-stats -disable-output %s 2>&1 | FileCheck %s

; CHECK-DAG: riffle-calls: 2 calls in loops that cycle
; CHECK-DAG: riffle-calls: 3 calls padded
define void @caller(i1 %side) {
  br i1 %side, label %left, label %right
left:
  call i1 @callee()
  br label %right
right:
  %again = call i1 @callee()
  br i1 %again, label %left, label %done
done:
  call i1 @callee()
  ret void
}

declare i1 @callee()
