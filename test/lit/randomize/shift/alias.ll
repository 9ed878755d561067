; A pointer to a local alias goes to the entry too, or it would give the body's address away.
; RUN: %opt -passes=riffle-shift -riffle-seed=1 -riffle-placed -S %s | FileCheck %s

; CHECK: @pointers = global [2 x ptr] [ptr @riffle.entry.function, ptr @riffle.entry.function]
@pointers = global [2 x ptr] [ptr @other_name, ptr @third_name]
@third_name = internal alias void (), ptr @other_name
@other_name = internal alias void (), ptr @function

define internal void @function() {
  ret void
}
