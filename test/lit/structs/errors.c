// A layout is never guessed: missing or stale facts, and bad arguments, stop the compilation.
// RUN: %clang_plugin -Xclang -plugin -Xclang riffle-scan -c %s -o %t.facts
// DEFINE: %{cc} = not %clang_plugin -fsyntax-only %s -fplugin-arg-structs-seed=1
// RUN: %{cc} 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: %{cc} -fplugin-arg-structs-facts=%s 2>&1 | FileCheck %s --check-prefix=CORRUPT
// RUN: %{cc} -fplugin-arg-structs-facts=%t.facts -DLATER 2>&1 | FileCheck %s --check-prefix=STALE
// RUN: %{cc} -fplugin-arg-structs-facts=%t.facts -fplugin-arg-structs-pin=erly 2>&1 | FileCheck %s --check-prefix=PIN
// RUN: %{cc} -fplugin-arg-structs-colour=red 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// NONE: give facts=FILE
// CORRUPT: not a scan by this version
// STALE: 'later' is not in the facts
// PIN: there is no struct 'erly' to pin
// UNKNOWN: unknown argument 'colour=red'

struct early {
    int first, second;
};

#ifdef LATER
struct later {
    int first, second;
};
int size = sizeof(struct later);
#endif
