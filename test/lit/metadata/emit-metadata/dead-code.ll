; A library's untyped state and raw allocations are refused only if the program can reach them.
; RUN: %describe %s | FileCheck %s --implicit-check-not=@cache
; RUN: sed 's/define internal/define/' %s | not %describe 2>&1 | FileCheck %s --check-prefix=REACHED
; CHECK: @riffle_metadata =
; REACHED: can't migrate what 'fill' gets from malloc

@cache = internal global ptr null

define internal void @fill() {
  %memory = call ptr @malloc(i64 8)
  store ptr %memory, ptr @cache
  ret void
}

declare ptr @malloc(i64)
