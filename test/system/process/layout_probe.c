/* Prints where two functions, a variable and the stack are, after using what crt0 sets up. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static volatile sig_atomic_t steps;

__attribute__((constructor)) static void construct(void)
{
    steps++;
}

__attribute__((destructor)) static void destruct(void)
{
    printf("%d\n", steps);
}

static void on_signal(int number)
{
    steps += number == SIGUSR1;
}

int main(int count, char **arguments)
{
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    printf("%p %p %p %p %s %s ", (void *)main, (void *)on_signal, (void *)&steps, (void *)&count,
           arguments[1], getenv("WORD"));
    return 0;
}
