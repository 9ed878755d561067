; An alias of a padded function names its first instruction, not the traps before it.
; RUN: %opt -passes=riffle-functions -riffle-seed=1 -riffle-padding=absolute:32:32 %s | llc -filetype=obj -o %t.o
; RUN: llvm-nm %t.o | FileCheck %s

; CHECK: {{^0+}}20 T function
; CHECK: {{^0+}}20 T other_name
@other_name = alias void (), ptr @function

define void @function() {
  ret void
}
