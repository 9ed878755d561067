// A randomized frame is given up at a musttail call: a million of them fit in a small stack.
// RUN: %clang_passes -mllvm -riffle-seed=1 -fstack-protector-strong %s -o %t
// RUN: ulimit -s 1024 && %t

static int count_down(int left)
{
    volatile char buffer[64] = {0};
    if (left == 0) {
        return buffer[0];
    }
    __attribute__((musttail)) return count_down(left - 1);
}

int main(void)
{
    return count_down(1000000);
}
