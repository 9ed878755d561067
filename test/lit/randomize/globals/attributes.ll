; A padded variable keeps its linkage, visibility, constancy, group and alignment.
; RUN: %opt -passes=riffle-globals -riffle-seed=1 -riffle-padding=absolute:64:64 -S %s | FileCheck %s

; CHECK: @limit = weak_odr hidden constant {{.*}}[64 x i8]{{.*}}, comdat, align 64
$limit = comdat any
@limit = weak_odr hidden constant i32 7, comdat, align 64
