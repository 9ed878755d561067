// A loop that catches what padded calls throw neither gains stack nor loses it.
// RUN: %clang_passes --driver-mode=g++ -O2 -mllvm -riffle-seed=1 -mllvm -riffle-pad-every-call %s -o %t
// RUN: %t | FileCheck %s
// CHECK: caught 500, several depths 1, drift under a frame 1
extern "C" int printf(const char *, ...);

static char *lowest;
static char *highest;

// With arguments on the stack, which the unwinder pops too.
__attribute__((weak)) void work(long round, long, long, long, long, long, long, long last)
{
    char *frame = static_cast<char *>(__builtin_frame_address(0));
    lowest = lowest == nullptr || frame < lowest ? frame : lowest;
    highest = frame > highest ? frame : highest;
    if (round % 4 == last) {
        throw 1;
    }
}

int main()
{
    int caught = 0;
    for (long round = 0; round < 1000; round++) {
        try {
            work(round, 0, 0, 0, 0, 0, 0, 1);
            work(round, 0, 0, 0, 0, 0, 0, 2);
        } catch (int count) {
            caught += count;
        }
    }
    printf("caught %d, several depths %d, drift under a frame %d\n", caught, highest != lowest,
           highest - lowest <= 256);
}
