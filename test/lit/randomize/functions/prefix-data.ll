; A function's own prefix data is kept, in place of padding, and counted.
; RUN: %opt -passes=riffle-functions -riffle-seed=1 -riffle-padding=absolute:16:16 -riffle-stats -S %s 2>&1 | FileCheck %s

; CHECK: riffle-functions: 1 functions not padded, as they have prefix data
; CHECK: define void @function() prefix i32 42 {
define void @function() prefix i32 42 {
  ret void
}
