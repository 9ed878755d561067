; A function that must not be optimized is randomized all the same.
; RUN: %opt -passes=riffle-randomize -riffle-seed=1 -riffle-stats -disable-output %s 2>&1 | FileCheck %s

; CHECK: riffle-calls: 1 calls padded
; CHECK: riffle-frames: 1 frames randomized
; CHECK: riffle-shift: 1 functions shifted
; CHECK: riffle-functions: 1 functions permuted
define void @function() noinline optnone {
  %buffer = alloca [64 x i8]
  call void @function()
  ret void
}
