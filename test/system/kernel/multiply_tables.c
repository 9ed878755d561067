/*
 * Has several processes map scattered pages, which cost tables but no frames, until that fails.
 * Prints what is left.
 */
#include <errno.h>
#include <riffle/kernel.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define GIGABYTE  (1UL << 30)
#define FLAGS     (MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED)
#define PROCESSES 4 /* one process has a cap of its own, which is lower */

static void multiply(void)
{
    uint64_t address = MMAP_START;

    while (mmap((void *)address, PAGE_BYTES, PROT_READ, FLAGS, -1, 0) != MAP_FAILED) {
        address += GIGABYTE;
    }
}

int main(void)
{
    struct system_info system;
    pid_t children[PROCESSES];
    int status;

    for (int index = 0; index < PROCESSES; index++) {
        children[index] = fork();
        if (children[index] == 0) {
            raise(SIGSTOP);
            multiply();
            raise(SIGSTOP);
            _exit(errno);
        }
        waitpid(children[index], &status, WUNTRACED);
    }
    for (int index = 0; index < PROCESSES; index++) {
        kill(children[index], SIGCONT);
        waitpid(children[index], &status, WUNTRACED);
    }
    kernel_system_info(&system);
    for (int index = 0; index < PROCESSES; index++) {
        kill(children[index], SIGCONT);
        waitpid(children[index], &status, 0);
    }
    printf("%d %lu %lu %lu\n", WEXITSTATUS(status) == ENOMEM, system.table_frames,
           system.table_limit, system.free_frames);
    return 0;
}
