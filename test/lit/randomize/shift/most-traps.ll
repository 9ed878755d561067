; -riffle-max-shift bounds the traps, and the jump goes exactly over them.
; RUN: %opt -passes=riffle-shift -riffle-seed=1 -riffle-max-shift=1 -S %s | FileCheck %s

; CHECK: define void @function() prologue [6 x i8] c"\E9\01\00\00\00\CC"
define void @function() {
  ret void
}
