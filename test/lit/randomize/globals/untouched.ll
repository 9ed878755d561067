; Objects whose place the program has chosen are left alone, and counted.
; RUN: %opt -passes=riffle-globals -riffle-seed=1 -riffle-padding=absolute:8:8 -riffle-stats -S %s 2>%t | FileCheck %s
; RUN: FileCheck %s --check-prefix=STATS < %t

; CHECK-DAG: @listed = global i64 1, section "list"
; CHECK-DAG: @local = thread_local global i64 2
; CHECK-DAG: @elsewhere = external global i64
; CHECK-DAG: @plain = global <{ i64, [8 x i8] }> <{ i64 3, [8 x i8] zeroinitializer }>
; STATS: riffle-globals: 2 objects left alone
; STATS: riffle-globals: 1 objects permuted

target triple = "x86_64-unknown-elf"

@listed = global i64 1, section "list"
@local = thread_local global i64 2
@elsewhere = external global i64
@plain = global i64 3, align 8
