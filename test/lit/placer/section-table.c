// The sections of one name, from any object, stay together between __start_NAME and __stop_NAME.
// RUN: %build_placed %t 1 %s
// RUN: %placements %t

extern const long __start_numbers[] __attribute__((weak)), __stop_numbers[] __attribute__((weak));
extern const long __start_absent[] __attribute__((weak));

__attribute__((section("numbers"), used)) static const long one = 1;
__attribute__((section("numbers"), used, retain)) static const long twenty = 20;
__asm__(".pushsection numbers, \"a\", @progbits, unique, 99\n .balign 8\n .quad 300\n .popsection");

int main(void)
{
    long sum = 0;
    for (const long *next = __start_numbers; next != __stop_numbers; next++) {
        sum += *next;
    }
    return sum != 321 || __start_absent != 0;
}
