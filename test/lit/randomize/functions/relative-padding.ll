; Relative padding grows with the function: four bytes are reckoned for each instruction.
; RUN: %opt -passes=riffle-functions -riffle-seed=1 -riffle-padding=relative:400:400 -S %s | FileCheck %s

; CHECK-DAG: @short() prefix [16 x i8] c"{{(\\CC)+}}"
define void @short() {
  ret void
}

; CHECK-DAG: @long() prefix [48 x i8] c"{{(\\CC)+}}"
define void @long() {
  fence seq_cst
  fence seq_cst
  ret void
}
