#include "libc/thread/notifier.h"
#include "libc/posix/interruptible.h"
#include "libc/posix/signal_delivery.h"
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

#define NOTIFIER_STACK_BYTES 0x10000

struct notification {
    void (*function)(union sigval);
    union sigval value;
};

struct order {
    struct notification notification;
    pthread_attr_t attributes;
    bool is_for_one_event;
    pid_t notifier;
    sem_t is_read;
};

static void *notify(void *allocated)
{
    struct notification notification = *(struct notification *)allocated;

    free(allocated);
    notification.function(notification.value);
    return NULL;
}

/* An event for which there is no memory or no thread is lost, as is a signal that finds no room. */
static void start_notifying(const struct order *order)
{
    struct notification *copy = malloc(sizeof *copy);
    pthread_t thread;

    if (copy != NULL) {
        *copy = order->notification;
    }
    if (copy != NULL && pthread_create(&thread, &order->attributes, notify, copy) != 0) {
        free(copy);
    }
}

static void *await_events(void *given)
{
    struct order *original = given;
    struct order order = *original;

    original->notifier = __thread_id();
    sem_post(&original->is_read);
    do {
        union pm_signal_wait_call call =
            pm_signal_wait_call((struct pm_signal_wait){.signals = PM_SIGNAL_BIT(NOTIFIER_SIGNAL),
                                                        .deadline_ns = PM_FOREVER,
                                                        .is_thread_only = true});
        __call_despite_signals(ENDPOINT_PM, &call.message);
        if (call.reply.code != SI_TIMER && call.reply.code != SI_MESGQ) {
            break;
        }
        start_notifying(&order);
    } while (!order.is_for_one_event);
    return NULL;
}

pid_t __notifier_start(const struct sigevent *event, bool is_for_one_event)
{
    struct order order = {
        .notification = {.function = event->sigev_notify_function, .value = event->sigev_value},
        .is_for_one_event = is_for_one_event};
    pthread_attr_t own;
    pthread_t thread;

    pthread_attr_init(&own);
    order.attributes =
        event->sigev_notify_attributes != NULL ? *event->sigev_notify_attributes : own;
    pthread_attr_setdetachstate(&order.attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setdetachstate(&own, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&own, NOTIFIER_STACK_BYTES);
    sem_init(&order.is_read, false, 0);

    __cancel_hold();
    sigset_t mask = __signal_block_all();
    int error = pthread_create(&thread, &own, await_events, &order);
    if (error == 0) {
        sem_wait(&order.is_read);
    }
    __signal_set_mask(mask);
    __cancel_release();
    return error == 0 ? order.notifier : -error;
}

void __notifier_end(pid_t notifier)
{
    ask_pm_kill(ENDPOINT_PM,
                (struct pm_kill){.pid = notifier, .signal = NOTIFIER_SIGNAL, .is_thread = true});
}
