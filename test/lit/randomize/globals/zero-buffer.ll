; A zeroed buffer is kept apart, and still takes no room in the file.
; RUN: %opt -passes=riffle-globals -riffle-seed=1 %s | llc -filetype=obj -o %t.o
; RUN: llvm-readelf --sections %t.o | FileCheck %s

; CHECK-DAG: .bss.riffle.buffer.zeroed NOBITS
; CHECK-DAG: .data.riffle.buffer.filled PROGBITS
@zeroed = global [4096 x i8] zeroinitializer
@filled = global [4 x i8] c"text"
