// What one file does with a struct pins it in every file.
// RUN: %clang_plugin -Xclang -plugin -Xclang riffle-scan -c %s -o %t.alone
// RUN: %clang_plugin -Xclang -plugin -Xclang riffle-scan -c -DOTHER %s -o - | cat %t.alone - > %t.both
// DEFINE: %{cc} = %clang_plugin -fplugin-arg-structs-seed=1 -S -emit-llvm %s -o -
// RUN: %{cc} -fplugin-arg-structs-facts=%t.both | FileCheck %s --check-prefix=PINNED
// RUN: %{cc} -fplugin-arg-structs-facts=%t.alone | FileCheck %s --check-prefix=FREE
// PINNED: @size = {{.*}} i32 8,
// FREE: @size = {{.*}} i32 {{[1-9][0-9]}},

struct header { int kind, length; };
int size = sizeof(struct header);

#ifdef OTHER
struct header *parse(char *bytes)
{
    return (struct header *)bytes;
}
#endif
