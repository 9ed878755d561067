// A function that names its section still starts it: it is not padded, and is counted.
// RUN: %clang_passes -mllvm -riffle-seed=1 -mllvm -riffle-padding=absolute:64:64 -mllvm -riffle-stats %s -o %t 2>%t.stats
// RUN: %t && FileCheck %s < %t.stats
// CHECK: riffle-functions: 1 functions not padded, as they name their section

extern int __start_boot(void);

__attribute__((section("boot"))) int first(void)
{
    return 0;
}

int main(void)
{
    return __start_boot();
}
