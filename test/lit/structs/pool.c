// A small struct has few layouts. A build takes another than it drew only if every other build of
// the pool has that one.
// RUN: %clang_plugin -Xclang -plugin -Xclang riffle-scan -c %s -o %t.facts
// DEFINE: %{cc} = %clang_plugin -fplugin-arg-structs-facts=%t.facts -S -o - %s
// DEFINE: %{seed} = -fplugin-arg-structs-seed
// DEFINE: %{other} = -fplugin-arg-structs-other-seed
// RUN: for n in 1 2 3 4 5 6 7 8; do %{cc} %{seed}=$n > %t.$n; done
//
// Left to themselves, some of these seeds do draw the same.
// RUN: test $(cat %t.[1-8] | grep -c '^offsets:') = 8
// RUN: test $(for n in %t.[1-8]; do cksum < $n; done | sort -u | wc -l) -lt 8
//
// RUN: for n in 2 3 4 5 6 7 8; do \
// RUN:   %{cc} %{seed}=$n %{other}=1 > %t.last || exit; \
// RUN:   not cmp %t.1 %t.last | grep differ || exit; \
// RUN:   cmp -s %t.1 %t.$n || cmp %t.$n %t.last || exit; \
// RUN:   %{cc} %{seed}=1 %{other}=1 %{other}=$n > %t.last || exit; \
// RUN:   if cmp -s %t.1 %t.$n; then not cmp %t.1 %t.last | grep differ; else cmp %t.1 %t.last; fi || exit; \
// RUN: done
struct pair {
    int first;
    int second;
};

static struct pair pair;
int *offsets[] = {&pair.first, &pair.second};
