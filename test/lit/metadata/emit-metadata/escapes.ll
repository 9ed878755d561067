; A constant is listed only if its address may be stored, which is followed through calls.
; RUN: %describe %s | grep ^@riffle_metadata | FileCheck %s --implicit-check-not=@read
; CHECK-DAG: ptr @stored_by_callee to
; CHECK-DAG: ptr @given_to_unknown to

@read_by_callee = constant i64 1
@read_by_unknown = constant i64 2
@stored_by_callee = constant i64 3
@given_to_unknown = constant i64 4

define void @callee(ptr %read, ptr %stored, ptr %place) {
  load volatile i64, ptr %read
  %inside = getelementptr i8, ptr %stored, i64 4
  store ptr %inside, ptr %place
  ret void
}

define void @caller(ptr %place) {
  call void @callee(ptr @read_by_callee, ptr @stored_by_callee, ptr %place)
  call void @unknown(ptr @read_by_unknown, ptr @given_to_unknown)
  ret void
}

declare void @unknown(ptr nocapture, ptr)
