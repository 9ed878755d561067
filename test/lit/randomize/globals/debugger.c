// The debugging information still finds a padded variable.
// RUN: %clang_passes -g -mllvm -riffle-seed=1 -mllvm -riffle-padding=absolute:8:8 %s -o %t
// RUN: llvm-symbolizer --obj=%t "DATA 0x$(llvm-nm %t | sed -n 's/ D counter//p')" | FileCheck %s --check-prefix=LINE

// LINE: debugger.c:[[@LINE+1]]
long counter = 1;

int main(void)
{
}
