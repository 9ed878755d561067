; With -riffle-shift-all, a placed function has both an entry and its opening traps.
; RUN: %opt -passes=riffle-shift -riffle-seed=1 -riffle-placed -riffle-shift-all -S %s | FileCheck %s

; CHECK: @riffle.entry.function = hidden alias
; CHECK: define void @function() prologue
define void @function() {
  ret void
}
