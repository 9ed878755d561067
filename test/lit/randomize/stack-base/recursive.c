// The stack is lowered once, however often main calls itself.
// RUN: %clang_passes -mllvm -riffle-seed=1 -mllvm -riffle-without=calls,frames %s -o %t
// RUN: ulimit -s 1024 && %t

int main(int argc, char **argv)
{
    return argc < 10000 ? main(argc + 1, argv) : 0;
}
