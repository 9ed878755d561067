// With the passes in the link, as the system has them, an overflow is caught before the return.
// RUN: clang -O2 -flto -fstack-protector-strong -c %s -o %t.bc
// RUN: %link_passes -r -mllvm -riffle-seed=1 -mllvm -riffle-stats %t.bc -o %t.o 2>&1 | FileCheck %s --check-prefix=MERGED
// RUN: clang %t.o -o %t && not --crash %t 2>&1 | FileCheck %s
// MERGED: riffle-frames: 1 frames randomized
// CHECK: stack smashing detected

// It stops short of the return address, so only a canary can notice.
int main(void)
{
    char buffer[16];
    for (char *volatile at = buffer; at < (char *)__builtin_frame_address(0); at++) {
        *at = 'x';
    }
}
