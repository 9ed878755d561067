; Each type of call gets a table of the functions that are pointed to and have that type. A function
; or a call without Clang's mark goes by its signature. Constructors are a type of their own.
; RUN: %opt -passes=riffle-cfi -riffle-call-targets -S %s | FileCheck %s --implicit-check-not=kcfi_type

@pointers = global [4 x ptr] [ptr @marked, ptr @marked_otherwise, ptr @unmarked, ptr @wider]
@llvm.used = appending global [1 x ptr] [ptr @only_kept], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @constructor, ptr null}]
@__init_array_start = external constant [0 x ptr]

; CHECK: @__call_targets.1 = internal constant {{.*}} ptr null, ptr @marked, ptr @unmarked, ptr null], section ".data.rel.ro.riffle.targets.1"
; CHECK: @__call_targets.2 = {{.*}} ptr null, ptr @marked, ptr @marked_otherwise, ptr @unmarked, ptr null]
; CHECK: @__call_targets.3 = {{.*}} ptr null, ptr @constructor, ptr null]
; CHECK-NOT: @__call_targets.4 =

define void @marked(ptr %p) !kcfi_type !{i32 70} { ret void }
define void @marked_otherwise(ptr %p) !kcfi_type !{i32 71} { ret void }
define void @unmarked(ptr %p) { ret void }
define void @wider(ptr %p, i32 %n) { ret void }
define void @only_called(ptr %p) !kcfi_type !{i32 70} { ret void }
define void @only_kept(ptr %p) !kcfi_type !{i32 70} { ret void }
define void @constructor() { ret void }

; CHECK-LABEL: define void @calls(
; CHECK-NEXT: call void @only_called(ptr null){{$}}
; CHECK-NEXT: call void %f(ptr null) [ "kcfi"(i32 1) ]
; CHECK-NEXT: call void %f(ptr null) [ "kcfi"(i32 2) ]
; CHECK-NEXT: call void %f(ptr %f) [ "kcfi"(i32 1) ]
; CHECK: call void %first(i32 0, ptr null, ptr null) [ "kcfi"(i32 3) ]
define void @calls(ptr %f) {
  call void @only_called(ptr null)
  call void %f(ptr null) [ "kcfi"(i32 70) ]
  call void %f(ptr null)
  call void %f(ptr %f) [ "kcfi"(i32 70) ]
  %first = load ptr, ptr @__init_array_start
  call void %first(i32 0, ptr null, ptr null)
  ret void
}
