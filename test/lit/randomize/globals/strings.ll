; Strings leave the section in which the linker merges them, where all would move as one.
; RUN: %opt -passes=riffle-globals -riffle-seed=1 -riffle-placed %s | llc -data-sections | FileCheck %s --implicit-check-not=.rodata.str

; CHECK-DAG: .section .rodata.one,"a",
; CHECK-DAG: .section .rodata.other,"a",
@one = internal unnamed_addr constant [4 x i8] c"one\00"
@other = internal unnamed_addr constant [6 x i8] c"other\00"
