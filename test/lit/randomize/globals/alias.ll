; Aliases of a variable, and of a part of it, follow it when it is padded.
; RUN: %opt -passes=riffle-globals -riffle-seed=1 -riffle-padding=absolute:16:16 %s | llc -filetype=obj -o %t.o
; RUN: llvm-nm -S %t.o | FileCheck %s

; CHECK: {{^0+ 0+}}20 D pair
; CHECK: {{^0+8 .*}} D second
; CHECK: {{^0+ .*}} D whole
@pair = global { i64, i64 } { i64 1, i64 2 }
@whole = alias { i64, i64 }, ptr @pair
@second = alias i64, getelementptr (i8, ptr @pair, i64 8)
