/*
 * Where a program goes when Linux has started it. Under `riffle env` it becomes the runner, which
 * has it run in a guest. Anywhere else it says what it is.
 *
 * $RIFFLE_RUNNER names the runner. For a program whose environment was cleared, `riffle env` also
 * leaves word in a resource limit that Linux inherits and no longer uses.
 *
 * The section refers to nothing outside itself, so it runs as it lies in any kind of file.
 */
#define SYS_WRITEV    20
#define SYS_EXECVE    59
#define SYS_EXIT      60
#define SYS_READLINK  89
#define SYS_GETRLIMIT 97

#define AT_SECURE             23
#define RLIMIT_LOCKS          10
#define LIMIT_MARK            0x5249 /* its top 16 bits; then a descriptor in 16, and a process */
#define PATH_BYTES            4096
#define NAME_BYTES            64
#define STANDARD_ERROR        2
#define STATUS_CANNOT_EXECUTE 126

    .section .text.__on_linux, "ax", @progbits
    .globl __on_linux
    .hidden __on_linux
    .type __on_linux, @function
__on_linux:
    mov %rsp, %rbx            /* argc, which the program's path replaces as the runner's argv[1] */
    mov (%rbx), %rax
    lea 16(%rbx,%rax,8), %r12 /* the environment */
    sub $(PATH_BYTES + NAME_BYTES), %rsp

    /* r13 is the program's path, and r14 its length. */
    mov %rsp, %r13
    lea .Lown_file(%rip), %rdi
    mov %r13, %rsi
    mov $(PATH_BYTES - 1), %edx
    mov $SYS_READLINK, %eax
    syscall
    xor %r14d, %r14d
    test %rax, %rax
    js .Lexplain
    mov %rax, %r14
    movb $0, (%r13,%r14)

    /* r15 is the variable's value, if it has one. */
    xor %r15d, %r15d
    mov %r12, %rdx
.Lnext_variable:
    mov (%rdx), %rdi
    add $8, %rdx
    test %rdi, %rdi
    jz .Lnext_auxiliary
    lea .Lvariable(%rip), %rsi
    mov $(.Lvariable_end - .Lvariable), %ecx
    repe cmpsb
    cmove %rdi, %r15
    jmp .Lnext_variable

    /* A set-ID program must not run whatever its caller names. */
.Lnext_auxiliary:
    mov (%rdx), %rax
    add $16, %rdx
    test %rax, %rax
    jz .Lexplain
    cmp $AT_SECURE, %rax
    jne .Lnext_auxiliary
    cmpq $0, -8(%rdx)
    jne .Lexplain
    test %r15, %r15
    jnz .Lexecute

    /* Spells /proc/PROCESS/fd/DESCRIPTOR/runner, from its end. */
    mov $RLIMIT_LOCKS, %edi
    lea PATH_BYTES(%r13), %rsi
    movq $0, (%rsi)
    mov $SYS_GETRLIMIT, %eax
    syscall
    cmpw $LIMIT_MARK, 6(%rsi)
    jne .Lexplain
    movzwl 4(%rsi), %eax
    mov (%rsi), %r8d
    lea -16(%rbx), %r15
    mov .Lrunner(%rip), %rcx
    mov %rcx, (%r15)
    mov $10, %ecx
.Lnext_descriptor_digit:
    xor %edx, %edx
    div %ecx
    add $'0', %dl
    dec %r15
    mov %dl, (%r15)
    test %eax, %eax
    jnz .Lnext_descriptor_digit
    sub $4, %r15
    mov .Ldescriptors(%rip), %eax
    mov %eax, (%r15)
    mov %r8d, %eax
.Lnext_process_digit:
    xor %edx, %edx
    div %ecx
    add $'0', %dl
    dec %r15
    mov %dl, (%r15)
    test %eax, %eax
    jnz .Lnext_process_digit
    sub $6, %r15
    mov .Lown_file(%rip), %eax /* "/proc/", in two parts that overlap */
    mov %eax, (%r15)
    mov .Lown_file+2(%rip), %eax
    mov %eax, 2(%r15)

.Lexecute:
    mov %r13, (%rbx)
    mov %r15, -8(%rbx)
    mov %r15, %rdi
    lea -8(%rbx), %rsi
    mov %r12, %rdx
    mov $SYS_EXECVE, %eax
    syscall

.Lexplain:
    lea .Lexplanation(%rip), %rax
    push $(.Lexplanation_end - .Lexplanation)
    push %rax
    push %r14
    push %r13
    mov $STANDARD_ERROR, %edi
    mov %rsp, %rsi
    mov $2, %edx
    mov $SYS_WRITEV, %eax
    syscall
    mov $STATUS_CANNOT_EXECUTE, %edi
    mov $SYS_EXIT, %eax
    syscall
    ud2
    .size __on_linux, . - __on_linux

.Lown_file:
    .asciz "/proc/self/exe"
.Ldescriptors:
    .ascii "/fd/"
.Lrunner:
    .asciz "/runner"
.Lvariable:
    .ascii "RIFFLE_RUNNER="
.Lvariable_end:
.Lexplanation:
    .ascii ": this is a program for Riffle, not for Linux; run it with `riffle env PROGRAM`\n"
.Lexplanation_end:

    .section .note.GNU-stack, "", @progbits
