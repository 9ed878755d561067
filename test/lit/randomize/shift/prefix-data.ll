; Prefix data is read through a pointer to its function, so that gets no entry, and is counted.
; RUN: %opt -passes=riffle-shift -riffle-seed=1 -riffle-placed -riffle-stats -S %s 2>&1 | FileCheck %s --implicit-check-not=riffle.entry

; CHECK: riffle-shift: 1 functions not shifted, as they have prefix data
; CHECK: @pointer = global ptr @function
@pointer = global ptr @function

define internal void @function() prefix i32 42 {
  ret void
}
