/* Which component speaks which protocol. make_shapes.py writes the shapes, from their tables. */
#include "fuzz.h"

#define UNKNOWN_TYPES 24 /* tried of a server that has no table here */
#define SOCKET_ONE_IN 5
#define PAST_THE_END  2
#define WILD_ONE_IN   200

#define MAY_BE_UNUSED __attribute__((unused))
#define MEMBER(tag, path, kind)                                                                    \
    {kind, offsetof(struct tag, path), sizeof(((struct tag *)NULL)->path)}
#define ARGUMENT(index, kind) {kind, (index) * sizeof(uint64_t), sizeof(uint64_t)}
#include "shapes.inc"

struct protocol {
    const struct shape *shapes;
    size_t count;
};

#define SPEAKS(name) {.shapes = name##_shapes, .count = COUNT(name##_shapes)}

static const struct protocol protocols[NAMED_ENDPOINTS] = {
    [ENDPOINT_RM] = SPEAKS(rm),
    [ENDPOINT_VM] = SPEAKS(vm),
    [ENDPOINT_PM] = SPEAKS(pm),
    [ENDPOINT_VFS] = SPEAKS(vfs),
    [ENDPOINT_EXT2] = SPEAKS(fs),
    [ENDPOINT_TMPFS] = SPEAKS(fs),
    [ENDPOINT_TTY] = SPEAKS(tty),
    [ENDPOINT_UART] = SPEAKS(character),
    [ENDPOINT_CONSOLE] = SPEAKS(character),
    [ENDPOINT_VIRTIO_CONSOLE] = SPEAKS(character),
    [ENDPOINT_PCI] = SPEAKS(pci),
    [ENDPOINT_VIRTIO_BLK] = SPEAKS(block),
    [ENDPOINT_VIRTIO_NET] = SPEAKS(ethernet),
    [ENDPOINT_NET] = SPEAKS(net),
    [ENDPOINT_ATTEST] = SPEAKS(attest),
    [ENDPOINT_VIRTIO_9P] = SPEAKS(transport),
    [ENDPOINT_HOSTFS] = SPEAKS(share),
};

/* Now and then, one that the protocol doesn't have. */
static struct shape choose_from(struct protocol protocol)
{
    for (;;) {
        size_t row = fuzz_below(protocol.count + PAST_THE_END);
        if (row >= protocol.count) {
            return (struct shape){.type = (uint16_t)fuzz_below(protocol.count + UNKNOWN_TYPES)};
        }
        if (fuzz_one_in(protocol.shapes[row].rarity)) {
            return protocol.shapes[row];
        }
    }
}

struct shape shape_of_request(endpoint_t server)
{
    if (fuzz_one_in(WILD_ONE_IN)) {
        return (struct shape){.type = (uint16_t)(fuzz_wild_value() | FUZZ_REQUEST_TYPES)};
    }
    /* All of net's protocol lies behind this one request. */
    if (server == ENDPOINT_VFS && fuzz_one_in(SOCKET_ONE_IN)) {
        return vfs_shapes[VFS_SOCKET - vfs_shapes[0].type];
    }
    return choose_from(server < NAMED_ENDPOINTS ? protocols[server] : (struct protocol){0});
}

struct shape shape_of_kernel_call(void)
{
    size_t row = 0;
    while (row == KERNEL_CALL ||
           (row < KERNEL_CALL_COUNT && !fuzz_one_in(kernel_shapes[row].rarity))) {
        row = fuzz_below(KERNEL_CALL_COUNT + PAST_THE_END);
    }
    return row < KERNEL_CALL_COUNT ? kernel_shapes[row] : (struct shape){.type = (uint16_t)row};
}
