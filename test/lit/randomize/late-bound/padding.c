// The policy's least padding lies between two locals, whatever is drawn.
// RUN: env PASS_OPTIONS=-riffle-padding=absolute:4000:5000 %build_placed %t 1 %s
// RUN: for seed in $(seq 50); do place run %t $seed || exit; done
// RUN: %build_placed %t 1 %s
// RUN: (place run %t 1 || echo "status $?") | FileCheck %s
// CHECK: status 7

int main(void)
{
    char one[16], other[16];
    char *volatile first = one, *volatile second = other;
    long distance = first < second ? second - first : first - second;
    return distance >= 4016 && distance <= 5016 ? 0 : 7;
}
