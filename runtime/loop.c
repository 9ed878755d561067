/*
 * The event loop. A component is frozen only inside ipc_receive here, where its stack holds nothing
 * that matters.
 */
#include "internal.h"
#include <riffle/canary.h>
#include <riffle/cfi.h>
#include <riffle/migrate.h>

static RIFFLE_INSTANCE const struct component_start *start_record;

const struct boot_handover *component_boot_handover(void)
{
    return &start_record->handover;
}

void component_request_slice(void)
{
    kernel_slice_request();
}

static void handle_event(const struct message *message)
{
    if (message->kind == MESSAGE_SEND && component.send != NULL) {
        component.send(message);
    } else if (message->kind == MESSAGE_NOTIFY && component.notify != NULL) {
        component.notify(message->sender);
    } else if (message->kind == MESSAGE_CANCEL && component.cancel != NULL) {
        component.cancel(message->sender);
    } else if (message->kind == MESSAGE_INTERRUPT && component.interrupt != NULL) {
        component.interrupt((uint32_t)message->payload.words[0]);
    } else if (message->kind == MESSAGE_TIMER && component.timer != NULL) {
        component.timer();
    } else if (message->kind == MESSAGE_SLICE && component.slice != NULL) {
        component.slice();
    } else if (message->kind == MESSAGE_FAULT && component.fault != NULL) {
        component.fault(message->sender, PAYLOAD_AS(const struct fault, &message->payload));
    } else if (message->kind == MESSAGE_MOVE_ENDED && component.move_ended != NULL) {
        component.move_ended(message->sender);
    }
}

/* It is not inlined, because no local may be live while a successor discards them all. */
static __attribute__((noinline)) _Noreturn void serve(void)
{
    endpoint_t caller = ENDPOINT_NONE;
    int64_t result = 0;
    struct payload reply = {0};
    struct message message;

    for (;;) {
        if (component.between_messages != NULL) {
            component.between_messages();
        }
        ipc_receive(caller, result, &reply, &message);
        caller = ENDPOINT_NONE;
        if (message.kind != MESSAGE_CALL) {
            handle_event(&message);
            continue;
        }
        reply = (struct payload){0};
        result = component.call != NULL ? component.call(&message, &reply) : -ENOSYS;
        if (result != REPLY_LATER) {
            caller = message.sender;
        }
    }
}

_Noreturn void _start(const struct component_start *start);

void _start(const struct component_start *start)
{
#ifdef RIFFLE_SHADOW_STACK
    cfi_enable_shadow_stack();
#endif
    __canary_draw();
    start_record = start;
    if (start->is_successor) {
        successor_take_over(start);
        if (start->is_update && component.updated != NULL) {
            component.updated();
        }
    } else {
        if (component.start != NULL) {
            component.start();
        }
        kernel_move_publish(migrate_root());
    }
    serve();
}
