// After placement a function and its aliases have one address, and a variable and its aliases too.
// RUN: %build_placed %t 1 %s
// RUN: place run %t 1 | FileCheck %s
// CHECK: same function 1
// CHECK-NEXT: called 2a
// CHECK-NEXT: same variable 1

void show(const char *label, long value);

static long answer(void)
{
    return 42;
}

long variable;
extern long variable_alias __attribute__((alias("variable")));
long kept_alias(void) __attribute__((alias("answer"), used));
static long local_alias(void) __attribute__((alias("answer")));

static long (*volatile functions[])(void) = {answer, kept_alias, local_alias};
static long *volatile variables[] = {&variable, &variable_alias};

int main(void)
{
    show("same function", functions[0] == functions[1] && functions[0] == functions[2]);
    show("called", functions[1]());
    show("same variable", variables[0] == variables[1]);
    return 0;
}
