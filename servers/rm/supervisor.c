#include "servers/rm/supervisor.h"
#include "interfaces/protocols/pci.h"
#include "servers/rm/instance.h"
#include "servers/rm/offenders.h"
#include <riffle/format.h>
#include <string.h>

#define REPORT_SIZE     1024
#define BACKTRACE_DEPTH 16

/* Crashes that come sooner than this after a start are a loop, and each waits twice as long. */
#define STABLE_NS        (2 * NS_PER_SECOND)
#define FIRST_BACKOFF_NS (50 * NS_PER_MS)
#define MAX_DOUBLINGS    7

static const char *fault_name(enum fault_kind kind)
{
    switch (kind) {
    case FAULT_UNMAPPED:
        return "it touched unmapped memory";
    case FAULT_PROTECTION:
        return "it touched memory in a forbidden way";
    case FAULT_BOUNDS:
        return "it touched a heap byte that belongs to no live object";
    case FAULT_NO_MEMORY:
        return "memory ran out";
    case FAULT_INSTRUCTION:
        return "it ran an invalid instruction";
    case FAULT_DIVIDE:
        return "it divided by zero";
    case FAULT_KEYS:
        return "it changed its protection keys";
    case FAULT_HUNG:
        return "it hung";
    case FAULT_DMA:
        return "its device reached outside its DMA memory";
    default:
        return "the CPU refused an instruction";
    }
}

static size_t describe(const struct service *service, const struct fault *fault, char *text)
{
    char reason[BUFFER_DIAGNOSIS_SIZE] = {0};
    struct registers registers;

    kernel_process_registers(service->endpoint, &registers);
    if (fault->kind == FAULT_ABORT) {
        (void)kernel_space_read(service->instance.space, fault->address, reason,
                                MOVE_REASON_SIZE - 1);
    } else if (!instance_diagnose(&service->instance, fault, &registers, reason)) {
        format_text(reason, sizeof reason, "%s",
                    service->ending == ENDING_CRASH ? "root asked for it"
                                                    : fault_name(fault->kind));
    }
    size_t length = format_text(text, REPORT_SIZE, "%s crashed: %s", service->status.name, reason);
    return length + instance_backtrace(&service->instance, &registers, BACKTRACE_DEPTH,
                                       text + length, REPORT_SIZE - length);
}

static void report_crash(const struct service *service, const struct fault *fault)
{
    char text[REPORT_SIZE];
    size_t length = describe(service, fault, text);

    if (!service->may_restart && !service->is_installed) {
        kernel_panic(text, length);
    }
    for (size_t start = 0, end = 0; start < length; start = ++end) {
        while (end < length && text[end] != '\n') {
            end++;
        }
        kernel_log(text + start, end - start);
    }
}

/* Its memory must not be reused until this has worked, which it can't while pci is down too. */
static void silence_devices(struct service *service)
{
    struct pci_release release = {.driver = service->endpoint};

    if (service->has_live_devices) {
        service->has_live_devices = ask_pci_release(ENDPOINT_PCI, release) == -EOWNERDEAD;
    }
}

static void stop(struct service *service)
{
    kernel_process_destroy(service->endpoint);
    instance_destroy(&service->instance);
    service->endpoint = ENDPOINT_NONE;
    service->status.state = RM_STOPPED;
    service->should_stop = false;
}

static void stop_soon(struct service *service)
{
    service->status.state = RM_BACKING_OFF;
    service->should_stop = true;
    service->restart_ns = 0;
}

static void back_off(struct service *service)
{
    uint32_t streak = service->crash_streak++;
    uint64_t delay_ns = 0;

    if (streak > 0) {
        delay_ns = FIRST_BACKOFF_NS << (streak - 1 < MAX_DOUBLINGS ? streak - 1 : MAX_DOUBLINGS);
        component_log("%s keeps crashing: the next start is in %lu ms", service->status.name,
                      delay_ns / NS_PER_MS);
    }
    service->status.state = RM_BACKING_OFF;
    service->restart_ns = kernel_clock() + delay_ns;
}

void supervisor_fault(endpoint_t endpoint, const struct fault *fault)
{
    struct service *service = service_at(endpoint);
    enum ending ending = service->ending;

    if (ending == ENDING_NONE || ending == ENDING_CRASH) {
        report_crash(service, fault);
    }
    if (ending == ENDING_NONE) {
        offenders_note(service, fault);
    }
    service->has_live_devices = service->rights.pci_devices[0] != 0;
    silence_devices(service);
    /* A hang takes longer than STABLE_NS to show, so its age proves nothing. */
    bool was_stable = fault->kind != FAULT_HUNG && kernel_clock() - service->started_ns > STABLE_NS;
    if (ending == ENDING_RESTART || was_stable) {
        service->crash_streak = 0;
    }
    if (ending == ENDING_RESTART || (ending != ENDING_STOP && service->may_restart)) {
        back_off(service);
    } else {
        stop_soon(service);
    }
    service->ending = ENDING_NONE;
}

static bool is_needed(const struct service *service)
{
    uint64_t bit = 1UL << ENDPOINT_SLOT(service->endpoint);

    for (unsigned i = 0; i < service_count && !service->is_installed; i++) {
        if (services[i]->status.state != RM_STOPPED && (services[i]->rights.callees & bit)) {
            return true;
        }
    }
    return false;
}

/*
 * Takes its code away and wakes it. So it faults at its next instruction, which is never in the
 * middle of a call whose reply could reach its replacement.
 */
static void provoke_fault(const struct service *service)
{
    struct space_change change = {
        .operation = SPACE_UNMAP, .address = IMAGE_START, .size = IMAGE_END - IMAGE_START};

    kernel_space_change(service->instance.space, &change, 1);
    (void)ipc_notify(service->endpoint);
}

int64_t supervisor_end(struct service *service, enum ending ending, endpoint_t caller)
{
    bool is_expendable = service->may_restart || service->is_installed;

    if ((ending != ENDING_CRASH && !is_expendable) ||
        (ending == ENDING_STOP && is_needed(service))) {
        return -EBUSY;
    }
    if (service->status.state == RM_BACKING_OFF && ending == ENDING_STOP) {
        stop_soon(service);
        return 0;
    }
    if (service->status.state != RM_RUNNING || service->ending != ENDING_NONE) {
        return -ESRCH;
    }
    service->ending = ending;
    service->waiter = caller;
    return REPLY_LATER;
}

static int restart(struct service *service)
{
    const char *error = service_launch(service);

    if (error != NULL) {
        component_log("%s can't restart: %s", service->status.name, error);
        back_off(service);
    } else {
        service->status.restarts++;
        component_log("restarted %s", service->status.name);
    }
    return error != NULL ? -ENOEXEC : 0;
}

static void replace_or_remove(struct service *service)
{
    silence_devices(service);
    if (service->has_live_devices) {
        service->restart_ns = kernel_clock() + FIRST_BACKOFF_NS;
        return;
    }
    int result = 0;
    if (service->should_stop) {
        stop(service);
    } else {
        result = restart(service);
    }
    /* Only now, so that whoever ended it finds it running again, or stopped. */
    if (service->waiter != ENDPOINT_NONE) {
        (void)ipc_reply(service->waiter, result, NULL);
        service->waiter = ENDPOINT_NONE;
    }
}

uint64_t supervisor_run(void)
{
    uint64_t next_ns = UINT64_MAX;

    for (unsigned i = 0; i < service_count; i++) {
        struct service *service = services[i];
        /* A move that is about to commit would replace the instance that was meant. */
        if (service->ending != ENDING_NONE && !movable_is_moving(&service->movable)) {
            provoke_fault(service);
        }
        if (service->status.state == RM_BACKING_OFF && service->restart_ns <= kernel_clock()) {
            replace_or_remove(service);
        }
        if (service->status.state == RM_BACKING_OFF && service->restart_ns < next_ns) {
            next_ns = service->restart_ns;
        }
    }
    uint64_t admission_ns = offenders_run();
    return admission_ns < next_ns ? admission_ns : next_ns;
}
