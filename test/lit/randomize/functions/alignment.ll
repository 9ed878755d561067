; Padding keeps a function as aligned as it asks to be.
; RUN: %opt -passes=riffle-functions -riffle-seed=1 -riffle-padding=absolute:300:500 %s | llc -filetype=obj -o %t.o
; RUN: llvm-nm %t.o | FileCheck %s

; CHECK: {{^0+[12]00}} T aligned
define void @aligned() align 256 {
  ret void
}
