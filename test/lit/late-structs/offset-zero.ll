; Any member may be drawn at the start of its struct, so no comparison with the start may be folded.
; RUN: %opt -passes='default<O2>' -S %s | FileCheck %s

; CHECK: @riffle.member.{{.*}} = extern_weak hidden
; CHECK: icmp eq {{.*}}@riffle.member.
%pair = type { i64, i64, i64 }

define i1 @is_first(ptr %pair) {
  %member = call ptr @llvm.preserve.struct.access.index.p0.p0(ptr elementtype(%pair) %pair, i32 1, i32 1), !llvm.preserve.access.index !0
  %same = icmp eq ptr %member, %pair
  ret i1 %same
}

!0 = !DICompositeType(tag: DW_TAG_structure_type, name: "pair", size: 192, annotations: !{!1})
!1 = !{!"btf_decl_tag", !"riffle.late pair 0 0 24 0 8 8 8 8 8"}
