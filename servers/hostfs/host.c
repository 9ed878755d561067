/* The connection to a share, and its handles. */
#include "ask.h"

#include "interfaces/protocols/transport.h"

#include <errno.h>
#include <string.h>

#define DIALECT "9P2000.L"
#define DECIMAL 10

struct host_events host_events;

static handle_t next_handle = NO_HANDLE + 1;

void ask_begin(enum wire_type type, handle_t handle)
{
    wire_begin(type);
    wire_put_32((uint32_t)handle);
}

void ask_put_name(const struct name *name)
{
    wire_put_text(name->text, name->length);
}

int ask_host(struct share *share)
{
    int error = wire_exchange(share->number);
    if (error == -ENOTCONN || error == -EOWNERDEAD || error == -ESRCH) {
        share->is_connected = false;
        host_events.lost_connection = true;
    }
    return error;
}

int ask_for_change(struct share *share)
{
    int error = ask_host(share);
    host_events.may_have_changed |= error == 0 || error == -EOWNERDEAD;
    /* QEMU touches no device node, and a stock one no FIFO or socket either. */
    return error == -ENXIO ? -EPERM : error;
}

static uint32_t take_number(const char **text)
{
    uint32_t number = 0;
    for (*text += **text == ':'; **text >= '0' && **text <= '9'; ++*text) {
        number = (number * DECIMAL) + (uint32_t)(**text - '0');
    }
    return number;
}

/* A tag is like rw:1000:1000. */
static int read_tag(struct share *share)
{
    union transport_connect_call call =
        transport_connect_call((struct transport_device){share->number});
    int error = (int)ipc_call(ENDPOINT_VIRTIO_9P, &call.message);
    if (error) {
        return error == -ENODEV ? error : -EIO;
    }
    call.reply.text[TRANSPORT_TAG_SIZE - 1] = '\0';
    const char *rest = &call.reply.text[strlen("rw")];
    share->is_writable = memcmp(call.reply.text, "rw", strlen("rw")) == 0;
    share->user = take_number(&rest);
    share->group = take_number(&rest);
    return 0;
}

/* This makes the host forget all handles, such as those of a hostfs that crashed. */
static int agree_on_version(struct share *share)
{
    wire_begin(WIRE_VERSION);
    wire_put_32(TRANSPORT_MESSAGE_BYTES);
    wire_put_text(DIALECT, strlen(DIALECT));
    int error = ask_host(share);
    if (error) {
        return error;
    }
    bool fits = wire_take_32() == TRANSPORT_MESSAGE_BYTES && wire_take_16() == strlen(DIALECT);
    const uint8_t *dialect = wire_take_bytes(strlen(DIALECT));
    return fits && dialect && memcmp(dialect, DIALECT, strlen(DIALECT)) == 0 ? 0 : -EIO;
}

int host_connect(struct share *share)
{
    int error = read_tag(share);
    if (error || !wire_start()) {
        return error ? error : -ENOMEM;
    }
    error = agree_on_version(share);
    if (error) {
        return error;
    }
    share->top = next_handle++;
    ask_begin(WIRE_ATTACH, share->top);
    wire_put_32(WIRE_NONE); /* no authentication */
    wire_put_text("", 0);   /* no user's name */
    wire_put_text("", 0);   /* the only tree */
    wire_put_32(WIRE_NONE); /* no user's number, so that new files stay the emulator's */
    error = ask_host(share);
    share->is_connected = !error;
    return error;
}

int host_walk(struct share *share, handle_t from, const struct name *name, handle_t *handle)
{
    ask_begin(WIRE_WALK, from);
    wire_put_32((uint32_t)next_handle);
    wire_put_16(name ? 1 : 0);
    if (name) {
        ask_put_name(name);
    }
    int error = ask_host(share);
    *handle = error ? NO_HANDLE : next_handle++;
    return error;
}

void host_close(struct share *share, handle_t handle)
{
    if (host_knows(share, handle)) {
        ask_begin(WIRE_CLOSE, handle);
        ask_host(share);
    }
}
