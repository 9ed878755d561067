; Leaving one transformation out changes no choice of another.
; RUN: %opt -passes=riffle-randomize -riffle-seed=1 -S %s | grep -o 'prologue.*' > %t.all
; RUN: %opt -passes=riffle-randomize -riffle-seed=1 -riffle-without=calls,frames -S %s | grep -o 'prologue.*' > %t.fewer
; RUN: cmp %t.all %t.fewer

define void @function() {
  %buffer = alloca [64 x i8]
  call void @function()
  ret void
}
