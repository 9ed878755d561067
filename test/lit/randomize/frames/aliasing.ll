; Locals that now share bytes do alias, so what said otherwise goes. Other frames keep it.
; RUN: %opt -passes=riffle-frames -riffle-seed=1 -S %s | FileCheck %s

; CHECK-LABEL: @sharing
; CHECK-NOT: !tbaa
define void @sharing() {
  %a = alloca i64
  %b = alloca double
  call void @llvm.lifetime.start.p0(i64 8, ptr %a)
  store i64 1, ptr %a, !tbaa !0
  call void @llvm.lifetime.end.p0(i64 8, ptr %a)
  call void @llvm.lifetime.start.p0(i64 8, ptr %b)
  store double 1.0, ptr %b
  ret void
}

; CHECK-LABEL: @alone
; CHECK: store {{.*}} !tbaa
define void @alone() {
  %a = alloca i64
  store i64 1, ptr %a, !tbaa !0
  ret void
}

!0 = !{!1, !1, i64 0}
!1 = !{!"long", !2, i64 0}
!2 = !{!"root"}
