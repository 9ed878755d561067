// Locals of no size still have addresses of their own.
// RUN: %clang_passes -mllvm -riffle-seed=1 -mllvm -riffle-padding=absolute:0:0 %s -o %t && %t

int main(void)
{
    char one[0], other[0];
    char *volatile first = one, *volatile second = other;
    return first == second;
}
