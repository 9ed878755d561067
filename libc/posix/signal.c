/* Sending signals, and saying what is to become of those that arrive. */
#include "libc/posix/probe.h"
#include "libc/posix/signal_delivery.h"

#include "libc/thread/table.h"
#include <unistd.h>

/* Those that siginterrupt has told `signal` not to restart calls for. */
static sigset_t interrupting;

static bool is_signal(int number)
{
    return number > 0 && number < NSIG;
}

int kill(pid_t pid, int number)
{
    return __pm_result(ask_pm_kill(ENDPOINT_PM, (struct pm_kill){.pid = pid, .signal = number}));
}

/* Group 1 is refused, because kill would take it for every process. */
int killpg(pid_t group, int number)
{
    return group < 0 || group == 1 ? __pm_result(-EINVAL) : kill(-group, number);
}

static int64_t kill_thread(int32_t id, int number)
{
    return ask_pm_kill(ENDPOINT_PM,
                       (struct pm_kill){.pid = id, .signal = number, .is_thread = true});
}

int raise(int number)
{
    return __pm_result(kill_thread(0, number));
}

/* The lock keeps the thread's ID from becoming another's. One that has ended takes no signal. */
int pthread_kill(pthread_t handle, int number)
{
    if (number != 0 && !is_signal(number)) {
        return EINVAL;
    }
    sigset_t mask = __table_lock();
    const struct thread *thread = __table_find(handle);
    int64_t result = thread == NULL ? -ESRCH : 0;
    if (thread != NULL && !thread->has_ended) {
        result = kill_thread(thread->id, number);
    }
    __table_unlock(mask);
    return (int)-result;
}

int sigqueue(pid_t pid, int number, union sigval value)
{
    return __pm_result(ask_pm_kill(
        ENDPOINT_PM,
        (struct pm_kill){
            .value = (uintptr_t)value.sival_ptr, .pid = pid, .signal = number, .is_queued = true}));
}

static bool discards(int number, const struct sigaction *action)
{
    return action->sa_handler == SIG_IGN ||
           (action->sa_handler == SIG_DFL && (PM_SIGNAL_BIT(number) & PM_IGNORED_BY_DEFAULT));
}

int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (!NULL_OR_READABLE(action) || !NULL_OR_WRITABLE(old)) {
        return __pm_result(-EFAULT);
    }
    if (!is_signal(number) || (action != NULL && (PM_SIGNAL_BIT(number) & PM_UNBLOCKABLE))) {
        return __pm_result(-EINVAL);
    }
    struct sigaction wanted = action != NULL ? *action : (struct sigaction){0};
    wanted.sa_mask &= ~PM_UNBLOCKABLE;
    sigset_t mask = __signal_block_all();
    __lock_acquire(__signal_lock);
    struct sigaction previous = __signal_actions[number];
    if (SIGNAL_STATE->ignored & PM_SIGNAL_BIT(number)) {
        previous.sa_handler = SIG_IGN; /* it may have been so since before exec */
    }
    if (action != NULL) {
        __signal_set_action(number, &wanted);
        if (discards(number, &wanted) &&
            (__is_threaded || (__signal_pending() & PM_SIGNAL_BIT(number)))) {
            __signal_check(PM_SIGNAL_BIT(number));
        }
    }
    __lock_release(__signal_lock);
    __signal_set_mask(mask);

    if (old != NULL) {
        *old = previous;
    }
    return 0;
}

/* As in BSD and glibc: the handler stays, and calls restart. */
_sig_func_ptr signal(int number, _sig_func_ptr handler)
{
    if (!is_signal(number) || handler == SIG_ERR) {
        errno = EINVAL;
        return SIG_ERR;
    }
    struct sigaction action = {
        .sa_handler = handler,
        .sa_flags = interrupting & PM_SIGNAL_BIT(number) ? 0 : SA_RESTART,
    };
    struct sigaction old;
    return sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

int siginterrupt(int number, int interrupts)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0) {
        return -1;
    }
    if (interrupts) {
        interrupting |= PM_SIGNAL_BIT(number);
        action.sa_flags &= ~SA_RESTART;
    } else {
        interrupting &= ~PM_SIGNAL_BIT(number);
        action.sa_flags |= SA_RESTART;
    }
    return sigaction(number, &action, NULL);
}

int pthread_sigmask(int how, const sigset_t *signals, sigset_t *old)
{
    if (!NULL_OR_READABLE(signals) || !NULL_OR_WRITABLE(old)) {
        return EFAULT;
    }
    if (signals != NULL && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK) {
        return EINVAL;
    }
    sigset_t previous = SIGNAL_MASK;
    sigset_t mask = previous;
    if (signals != NULL && how == SIG_SETMASK) {
        mask = *signals;
    } else if (signals != NULL) {
        mask = how == SIG_BLOCK ? previous | *signals : previous & ~*signals;
    }
    if (old != NULL) {
        *old = previous;
    }
    __signal_set_mask(mask);
    return 0;
}

int sigprocmask(int how, const sigset_t *signals, sigset_t *old)
{
    return __pm_result(-pthread_sigmask(how, signals, old));
}

int sigpending(sigset_t *signals)
{
    if (!CAN_WRITE(signals)) {
        return __pm_result(-EFAULT);
    }
    *signals = __signal_pending() & SIGNAL_MASK;
    return 0;
}

static int check_new_stack(const stack_t *stack, const stack_t *current)
{
    if (current->ss_flags == SS_ONSTACK) {
        return -EPERM;
    }
    if (stack->ss_flags != 0 && stack->ss_flags != SS_DISABLE) {
        return -EINVAL;
    }
    return stack->ss_flags == 0 && stack->ss_size < MINSIGSTKSZ ? -ENOMEM : 0;
}

int sigaltstack(const stack_t *stack, stack_t *old)
{
    if (!NULL_OR_READABLE(stack) || !NULL_OR_WRITABLE(old)) {
        return __pm_result(-EFAULT);
    }
    stack_t current = __signal_stack((uintptr_t)__builtin_frame_address(0));
    if (stack != NULL) {
        int error = check_new_stack(stack, &current);
        if (error != 0) {
            return __pm_result(error);
        }
        stack_t wanted = stack->ss_flags == SS_DISABLE ? (stack_t){0} : *stack;
        sigset_t mask = __signal_block_all();
        if (__locals_set_signal_stack((uintptr_t)wanted.ss_sp, wanted.ss_size) != 0) {
            __signal_set_mask(mask);
            return __pm_result(-ENOMEM);
        }
        __self()->delivery.has_left_alternate_stack |=
            __self()->delivery.alternate_stack.ss_size != 0 && wanted.ss_sp != current.ss_sp;
        __self()->delivery.alternate_stack = wanted;
        __signal_set_mask(mask);
    }
    if (old != NULL) {
        *old = current;
    }
    return 0;
}
