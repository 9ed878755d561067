/* Faults as signals, and the alternate stack. */
#include "support.h"

#include <sys/mman.h>
#include <ucontext.h>

#define PAGE            4096
#define OVERFLOW_STATUS 42

static char alternate_stack[65536];

static void write_nowhere(void)
{
    static int *volatile nowhere;
    *nowhere = 1;
}

static void write_own_code(void)
{
    *(volatile char *)write_own_code = 0;
}

static void write_relocated_constant(void)
{
    static void (*const table[])(void) = {idle, succeed};
    void *volatile address = (void *)table;
    *(volatile char *)address = 0;
}

static void run_the_stack(void)
{
    volatile uint8_t code[] = {0xc3}; /* ret */
    void (*volatile function)(void) = (void (*)(void))code;
    function();
    (void)code[0];
}

static void divide_by_zero(void)
{
    __asm__ volatile("xor %%ecx, %%ecx; div %%ecx" : : : "rax", "rcx", "rdx");
}

static void run_undefined(void)
{
    __asm__ volatile("ud2");
}

static void run_privileged(void)
{
    __asm__ volatile("hlt");
}

static void run_breakpoint(void)
{
    __asm__ volatile("int3");
}

static void overflow_stack(void)
{
    static void (*volatile again)(void) = overflow_stack;
    volatile char frame[1024];
    frame[0] = 1;
    again();
    (void)frame[0];
}

TEST(each_fault_has_its_signal)
{
    CHECK(dies_of(spawn(write_nowhere), SIGSEGV));
    CHECK(dies_of(spawn(write_own_code), SIGSEGV));
    CHECK(dies_of(spawn(write_relocated_constant), SIGSEGV));
    CHECK(dies_of(spawn(run_the_stack), SIGSEGV));
    CHECK(dies_of(spawn(run_privileged), SIGSEGV));
    CHECK(dies_of(spawn(overflow_stack), SIGSEGV));
    CHECK(dies_of(spawn(divide_by_zero), SIGFPE));
    CHECK(dies_of(spawn(run_undefined), SIGILL));
    CHECK(dies_of(spawn(run_breakpoint), SIGTRAP));
}

TEST(a_fault_can_be_neither_ignored_nor_blocked)
{
    handle(SIGSEGV, SIG_IGN, 0);
    CHECK(dies_of(spawn(write_nowhere), SIGSEGV));
    handle(SIGSEGV, count_call, 0);
    block(SIGSEGV);
    CHECK(dies_of(spawn(write_nowhere), SIGSEGV));
}

static char *guarded;

static void open_the_page(int signal, siginfo_t *info, void *context)
{
    (void)context;
    CHECK(info->si_addr == guarded + 5 && info->si_code == SEGV_ACCERR);
    CHECK(mprotect(guarded, PAGE, PROT_READ | PROT_WRITE) == 0);
    count_call(signal);
}

TEST(a_handler_can_repair_a_fault)
{
    guarded = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(guarded != MAP_FAILED);
    handle_with_info(SIGSEGV, open_the_page, 0);
    *(volatile char *)(guarded + 5) = 'x';
    CHECK(calls == 1 && guarded[5] == 'x');
}

static void skip_instruction(int signal, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    CHECK((greg_t)info->si_addr == registers[REG_RIP]);
    registers[REG_RIP] += 2;
    registers[REG_RAX] += signal;
}

TEST(a_handler_can_change_the_context)
{
    long value = 100;
    handle_with_info(SIGILL, skip_instruction, 0);
    __asm__ volatile("ud2" : "+a"(value));
    CHECK(value == 100 + SIGILL);
}

static void exit_from_alternate_stack(int signal)
{
    stack_t stack;
    char *frame = __builtin_frame_address(0);
    CHECK(signal == SIGSEGV && frame > alternate_stack &&
          frame < alternate_stack + sizeof alternate_stack);
    CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_ONSTACK);
    CHECK_FAILS(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL), EPERM);
    _exit(OVERFLOW_STATUS);
}

TEST(only_an_alternate_stack_survives_an_overflow)
{
    handle(SIGSEGV, exit_from_alternate_stack, SA_ONSTACK);
    CHECK(dies_of(spawn(overflow_stack), SIGSEGV));
    stack_t old;
    CHECK_FAILS(sigaltstack(&(stack_t){.ss_sp = alternate_stack, .ss_size = 100}, NULL), ENOMEM);
    stack_t stack = {.ss_sp = alternate_stack, .ss_size = sizeof alternate_stack};
    CHECK(sigaltstack(&stack, &old) == 0 && old.ss_flags == SS_DISABLE);
    CHECK(exits_with(spawn(overflow_stack), OVERFLOW_STATUS));
}
