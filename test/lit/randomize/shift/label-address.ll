; The address of a label stays one of the body, though the function has an entry.
; RUN: %opt -passes=riffle-shift -riffle-seed=1 -riffle-placed -S %s | FileCheck %s

; CHECK: @targets = global [2 x ptr] [ptr @riffle.entry.function, ptr blockaddress(@function, %label)]
@targets = global [2 x ptr] [ptr @function, ptr blockaddress(@function, %label)]

define internal void @function(ptr %target) {
  indirectbr ptr %target, [label %label]
label:
  ret void
}
