; A function that is naked, or has prologue data, keeps its first bytes, and is counted.
; RUN: %opt -passes=riffle-shift -riffle-seed=1 -riffle-stats -S %s 2>&1 | FileCheck %s

; CHECK: riffle-shift: 2 functions not shifted, as they have a prologue of their own
; CHECK: define void @naked() #0 {
define void @naked() naked {
  unreachable
}

; CHECK: define void @opened() prologue i8 -112 {
define void @opened() prologue i8 144 {
  ret void
}
