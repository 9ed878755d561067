// One build, 1,000 placements: each distance within a frame has 5 bits or more, in the smallest
// frames too. With the transformations left out, none has any.
// DEFINE: %{measure} = for seed in $(seq 1000); do place run %t $seed; done | awk -f %S/../../Inputs/entropy.awk
// RUN: %build_placed %t 1 -g %s
// RUN: %{measure} | FileCheck %s
// CHECK: two scalars: {{[5-9]}}.
// CHECK: a buffer and a scalar: {{[5-9]}}.
// CHECK: two buffers: {{[5-9]}}.
// CHECK: a buffer and its return address: {{[5-9]}}.
// CHECK: two frames: {{3.9|4.0}}
// CHECK: the only two scalars: {{[5-9]}}.
// CHECK: the only buffer and its return address: {{[5-9]}}.

// RUN: env PASS_OPTIONS=-riffle-without=frames,calls %build_placed %t 1 -g %s
// RUN: %{measure} | FileCheck %s --check-prefix=OFF
// OFF-COUNT-7: : 0.00 bits

void show(const char *label, long value);

static __attribute__((noinline)) void apart(const char *label, void *volatile from, void *volatile to)
{
    show(label, (char *)to - (char *)from);
}

static __attribute__((noinline)) void usual(void *caller_frame)
{
    long a, b;
    int c, d;
    char name[64], path[256];
    void *volatile others[] = {&c, &d};

    apart("two scalars", &a, &b);
    apart("a buffer and a scalar", name, &a);
    apart("two buffers", name, path);
    apart("a buffer and its return address", name, __builtin_frame_address(0));
    apart("two frames", __builtin_frame_address(0), caller_frame);
}

static __attribute__((noinline)) void two_scalars(void)
{
    long a, b;
    apart("the only two scalars", &a, &b);
}

static __attribute__((noinline)) void one_buffer(void)
{
    char name[16];
    apart("the only buffer and its return address", name, __builtin_frame_address(0));
}

int main(void)
{
    usual(__builtin_frame_address(0));
    two_scalars();
    one_buffer();
    return 0;
}
