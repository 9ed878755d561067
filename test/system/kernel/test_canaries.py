"""Every stack has a canary, which is random, and which stops an overflow."""

import pytest

SMASHER = r"""
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern unsigned long __stack_chk_guard;

/* It stops short of the return address, so without a canary nothing notices. */
__attribute__((noinline)) static void overflow(void)
{
    char buffer[16];
    for (char *volatile at = buffer; at < (char *)__builtin_frame_address(0); at++)
        *at = 'x';
}

__attribute__((noinline)) static int fork_deep(int depth)
{
    volatile char buffer[16];
    buffer[depth % 16] = 0;
    return depth == 0 ? fork() : fork_deep(depth - 1) + buffer[depth % 16];
}

int main(int count, char **arguments)
{
    int status = 0;
    if (count > 1) {
        overflow();
        _exit(0);
    }
    sigaltstack(&(stack_t){.ss_sp = malloc(SIGSTKSZ), .ss_size = SIGSTKSZ}, NULL);
    if (fork_deep(100) != 0)
        wait(&status);
    printf("%lx\n", __stack_chk_guard);
    return status != 0;
}
"""
# The handler's stack lies above the frame that it interrupts, which must still return.
FORK_IN_HANDLER = """
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile pid_t child;

static void handle(int number) { child = fork(); }

__attribute__((noinline)) static int interrupted(void)
{
    volatile char buffer[16] = {0};
    raise(SIGUSR1);
    return buffer[child & 1];
}

int main(void)
{
    char stack[65536];
    int status = 0;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, NULL);
    return interrupted() || (child != 0 && (wait(&status) < 0 || status != 0));
}
"""
COMPONENT = """
#include <riffle/canary.h>
#include <riffle/component.h>

static unsigned moves;
static RIFFLE_INSTANCE _Bool has_spoken;

static __attribute__((noinline)) void overflow(void)
{
    char buffer[16];
    for (char *volatile at = buffer; at < (char *)__builtin_frame_address(0); at++)
        *at = 'x';
}

static void between_messages(void)
{
    if (!has_spoken) {
        has_spoken = 1;
        component_log("canary %lx", __stack_chk_guard);
        if (++moves == 3)
            overflow();
    }
}

const struct component component = {.between_messages = between_messages};
"""
SIGABRT = 6


def build(guest, riffle, tmp_path, source, *options):
    """With bounds, no overflow would get as far as the frame's canary."""
    (tmp_path / "smash.c").write_text(source)
    result = riffle("cc", "--bounds", "heap", *options, "smash.c", "-o", "smash")
    assert result.status == 0, result
    guest.put(tmp_path / "smash", "smash")


@pytest.mark.parametrize("option", ["-O0", "-O2", "--asr"])
def test_each_process_has_its_own_and_it_stops_an_overflow(guest, riffle, tmp_path, option):
    build(guest, riffle, tmp_path, SMASHER, option)
    canaries = [int(word, 16) for word in guest.check("./smash && ./smash").split()]
    assert len(set(canaries)) == 4
    assert all(it % 256 == 0 and it.bit_length() > 24 for it in canaries)
    result = guest.run("./smash now")
    assert result.status == 128 + SIGABRT
    assert "stack smashing detected" in result.errors


def test_a_fork_on_another_stack_raises_no_false_alarm(guest, riffle, tmp_path):
    build(guest, riffle, tmp_path, FORK_IN_HANDLER, "-O1")
    guest.check("./smash")


def test_without_the_protector_the_overflow_goes_unnoticed(guest, riffle, tmp_path):
    build(guest, riffle, tmp_path, SMASHER, "-fno-stack-protector")
    guest.check("./smash now")


def test_each_instance_of_a_component_has_its_own(boot, riffle, tmp_path):
    guest = boot("rerand=off")
    build(guest, riffle, tmp_path, COMPONENT, "--component")
    guest.check("service start ./smash && rerand smash")
    guest.run("rerand smash")
    guest.check("until dmesg | grep -q 'stack smashing detected'; do sleep 0.1; done")
    canaries = [line.split()[-1] for line in guest.log.splitlines() if ": canary " in line]
    assert len(set(canaries)) == 3


def test_an_overflow_on_the_kernels_stack_halts_the_system(boot, buggy_image):
    guest = boot(boot_image=buggy_image)
    program = guest.program("exploit")
    with pytest.raises(pytest.fail.Exception, match="panicked"):
        guest.run(f"{program} overflow")
    assert "panic: stack smashing detected in the kernel" in guest.log
