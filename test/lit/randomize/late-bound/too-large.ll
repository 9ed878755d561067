; A frame too large for a late-bound offset is arranged by the seed, and counted.
; RUN: %opt -passes=riffle-frames -riffle-seed=1 -riffle-placed -riffle-stats -S %s 2>&1 | FileCheck %s --implicit-check-not=riffle.number

; CHECK: riffle-frames: 1 frames too large for the placer
; CHECK: riffle-frames: 1 frames randomized
define void @function() {
  %huge = alloca [1073741824 x i8]
  store volatile i8 0, ptr %huge
  ret void
}
