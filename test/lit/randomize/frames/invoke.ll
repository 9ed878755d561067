; A local whose address reaches a landing pad through a phi is moved like any other.
; RUN: %opt -passes=riffle-frames -riffle-seed=1 -riffle-stats -S %s 2>&1 | FileCheck %s --implicit-check-not=first --implicit-check-not=second

; CHECK: riffle-frames: 2 locals permuted
; CHECK: phi ptr
; CHECK-NEXT: landingpad
define ptr @function() personality ptr @personality {
entry:
  %first = alloca i64
  %second = alloca i64
  invoke void @use(ptr %first) to label %next unwind label %thrown
next:
  invoke void @use(ptr %second) to label %done unwind label %thrown
done:
  ret ptr null
thrown:
  %culprit = phi ptr [ %first, %entry ], [ %second, %next ]
  %exception = landingpad { ptr, i32 } cleanup
  ret ptr %culprit
}

declare void @use(ptr)
declare i32 @personality(...)
