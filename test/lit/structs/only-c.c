// C++ and precompiled headers are refused, since the scan would not see all that relies on a layout.
// RUN: %clang_plugin -Xclang -plugin -Xclang riffle-scan -c %s -o %t.facts
// DEFINE: %{cc} = %clang_plugin -fplugin-arg-structs-facts=%t.facts -fplugin-arg-structs-seed=1 -fsyntax-only
// RUN: not %{cc} -xc++ %s 2>&1 | FileCheck %s
// RUN: clang -xc-header /dev/null -o %t.pch
// RUN: not %{cc} -include-pch %t.pch %s 2>&1 | FileCheck %s
// CHECK: error: structs: only C without precompiled headers will do

struct pair { int first, second; };
