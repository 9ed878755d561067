/* What the kernel refuses to an ordinary program, even root's. */
#include "interfaces/protocols/rm.h"
#include "test/check.h"
#include <riffle/ipc.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define KERNEL_ADDRESS 0xffffff8000000000UL
#define NOBODY         65534

static bool is_open_to_programs(enum kernel_call call)
{
    return call == KERNEL_CALL || (call >= KERNEL_CLOCK && call <= KERNEL_ABORT) ||
           call == KERNEL_LOG_READ; /* the last, to root alone */
}

TEST(privileged_calls_are_refused)
{
    for (enum kernel_call call = 0; call < KERNEL_CALL_COUNT; call++) {
        if (!is_open_to_programs(call)) {
            CHECK_EQUAL(kernel_trap(call, 0, 0, 0, 0), -EPERM);
        }
    }
    CHECK_EQUAL(kernel_trap(KERNEL_CALL_COUNT, 0, 0, 0, 0), -ENOSYS);
}

TEST(only_public_components_can_be_called)
{
    const endpoint_t private[] = {ENDPOINT_EXT2,       ENDPOINT_TTY,
                                  ENDPOINT_UART,       ENDPOINT_PCI,
                                  ENDPOINT_VIRTIO_BLK, COMPONENT_SLOTS + ENDPOINT_SLOTS};
    struct message message = {.type = 1};

    for (size_t i = 0; i < sizeof private / sizeof private[0]; i++) {
        CHECK_EQUAL(ipc_call(private[i], &message), -EPERM);
    }
    CHECK_EQUAL(ipc_call(ENDPOINT_RM + ENDPOINT_SLOTS, &message), -ESRCH);
}

static int64_t ask_status(struct buffer buffer)
{
    return ipc_call(ENDPOINT_RM, &(struct message){.type = RM_STATUS, .buffers = {buffer}});
}

TEST(a_server_gets_no_more_than_it_was_lent)
{
    static struct rm_status statuses[RM_MAX_SERVICES];
    void *read_only = mmap(NULL, sizeof statuses, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK_EQUAL(ask_status(buffer_in(statuses, sizeof statuses)), -EFAULT);
    CHECK_EQUAL(statuses[0].name[0], 0);
    CHECK_EQUAL(ask_status(buffer_out(statuses, sizeof statuses[0] + 1)), -EFAULT);
    CHECK_EQUAL(statuses[1].name[0], 0);
    CHECK_EQUAL(ask_status(buffer_out(read_only, sizeof statuses)), -EFAULT);
    CHECK_EQUAL(ask_status(buffer_out((void *)KERNEL_ADDRESS, sizeof statuses)), -EFAULT);
    CHECK(ask_status(buffer_out(statuses, sizeof statuses)) > 0);
    CHECK_STRING(statuses[1].name, "vm");
}

TEST(a_made_up_grant_opens_nothing)
{
    for (grant_t grant = 1; grant < 3 * ENDPOINT_SLOTS; grant += 7) {
        struct buffer forged = {
            .grant = grant, .size = PAGE_BYTES, .access = BUFFER_WRITE | BUFFER_GRANTED};
        CHECK_EQUAL(ask_status(forged), -ESRCH);
    }
}

TEST(the_kernel_copies_only_where_the_caller_could)
{
    CHECK_EQUAL(kernel_system_info(NULL), -EFAULT);
    CHECK_EQUAL(kernel_system_info((void *)KERNEL_ADDRESS), -EFAULT);
    CHECK_EQUAL(kernel_random((void *)ask_status, 1), -EFAULT);
    CHECK_EQUAL(kernel_upcall_return(&(struct registers){.rip = KERNEL_ADDRESS}), -EFAULT);
}

TEST(only_root_commands_rm)
{
    CHECK_EQUAL(setuid(NOBODY), 0);
    for (enum rm_request_type type = RM_MOVE; type <= RM_CRASH; type++) {
        struct message message = {.type = type};
        strcpy(PAYLOAD_AS(struct rm_service, &message.payload)->name, "vfs");
        CHECK_EQUAL(ipc_call(ENDPOINT_RM, &message), -EPERM);
    }
}

static void check_killed_by(void (*misdeed)(void), int signal_number)
{
    int status;
    pid_t child = fork();

    if (child == 0) {
        close(STDERR_FILENO);
        misdeed();
        _exit(0);
    }
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK(WIFSIGNALED(status));
    CHECK_EQUAL(WTERMSIG(status), signal_number);
}

static void read_kernel(void)
{
    (void)*(volatile char *)KERNEL_ADDRESS;
}

static void write_port(void)
{
    __asm__ volatile("out %%al, $0xf4" : : "a"(0));
}

static void read_secret(void)
{
    __asm__ volatile("mov %%dr3, %%rax" : : : "rax");
}

static void raise_page_fault_vector(void)
{
    __asm__ volatile("int $14");
}

/* The trap that is pending after `mov %ss` can arrive on the entry code's first instruction. */
static void step_into_kernel(void)
{
    __asm__ volatile(
        "mov %%ss, %%edx; pushf; orq $0x100, (%%rsp); popf; mov %%edx, %%ss; syscall; nop"
        :
        : "a"(KERNEL_CLOCK)
        : "rcx", "rdx", "r11", "memory");
}

TEST(misdeeds_end_only_the_program)
{
    check_killed_by(read_kernel, SIGSEGV);
    check_killed_by(write_port, SIGSEGV);
    check_killed_by(read_secret, SIGSEGV);
    check_killed_by(raise_page_fault_vector, SIGSEGV);
    check_killed_by(step_into_kernel, SIGTRAP);
}
