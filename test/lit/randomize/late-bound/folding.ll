; An offset costs no instruction: it is the displacement of each access, in whichever block.
; RUN: %opt -passes=riffle-frames -riffle-seed=1 -riffle-placed %s | llc -relocation-model=pic -frame-pointer=all | FileCheck %s --implicit-check-not=lea

; CHECK: movq $1, riffle.number.0-{{[0-9]+}}(%rbp)
; CHECK: movq $2, riffle.number.0-{{[0-9]+}}(%rbp,%rdi,8)
; CHECK: movq $3, riffle.number.0-{{[0-9]+}}(%rbp)
define void @function(i64 %index, i1 %choice) {
entry:
  %numbers = alloca [8 x i64]
  %half = getelementptr i8, ptr %numbers, i64 32
  %member = getelementptr i8, ptr %half, i64 8
  store volatile i64 1, ptr %numbers
  %element = getelementptr i64, ptr %numbers, i64 %index
  store volatile i64 2, ptr %element
  br i1 %choice, label %later, label %done
later:
  store volatile i64 3, ptr %member
  br label %done
done:
  ret void
}
