; LLVM computes a number plus a constant relative to rip, as if it were an address. The placer
; makes a `mov` of that. Here the number can only be 0x100.
; RUN: %build_placed %t 1 %s -Wno-override-module
; RUN: llvm-objdump -dr %t | FileCheck %s --check-prefix=CODE
; RUN: place run %t 1 | FileCheck %s
; CODE: leaq (%rip), %rsi
; CODE-NEXT: R_X86_64_PC32 riffle.number.0+0xc
; CHECK: sum 110

module asm ".pushsection .riffle.numbers,\22\22,@0x80726966"
module asm ".long 0, 0, 0x100, 8, 1, 8"
module asm ".popsection"

@riffle.number.0 = extern_weak hidden global [0 x i8], !absolute_symbol !0
@label = constant [4 x i8] c"sum\00"

define i32 @main() {
  call void @show(ptr @label, i64 add (i64 ptrtoint (ptr @riffle.number.0 to i64), i64 16))
  ret i32 0
}

declare void @show(ptr, i64)

!0 = !{i64 0, i64 1073741824}
