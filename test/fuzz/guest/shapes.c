/*
 * What the requests of the public servers look like. A request that is missing here is still made,
 * with small numbers and plain buffers.
 *
 * Fields of 32 bits: z zero, b boolean, s up to 3, n up to 16, d descriptor, w directory, o open's
 * flags, q pipe's flags, a AT_ flag, m mode, l lock command, p process, g signal, u user, c slot
 * size, h family and port, j host, k MSG_ flags, e level, v socket type or option.
 *
 * Of 64 bits: Z zero, N up to 3, D descriptor, O offset, P page's offset, C fcntl, I ioctl,
 * T deadline, A address, S pages' size, V anything.
 *
 * Buffers: p path, x argument, i bytes in, o bytes in and out, f poll's list, m a message
 * of attestation, w much room.
 */
#include "fuzz.h"

#include "interfaces/protocols/attest.h"
#include "interfaces/protocols/pm.h"
#include "interfaces/protocols/rm.h"
#include "interfaces/protocols/vfs.h"
#include "interfaces/protocols/vm.h"

#define UNKNOWN_TYPES 24 /* tried of a server that has no table */
#define SOCKET_ONE_IN 5
#define PAST_THE_END  2
#define WILD_ONE_IN   200

static const struct shape vfs_shapes[VFS_REQUEST_COUNT] = {
    [VFS_OPEN] = {"womz", "p"},
    [VFS_CLOSE] = {"D", "", 0, 2},
    [VFS_DUPLICATE] = {"ddq", ""},
    [VFS_FILE_CONTROL] = {"dzCO", ""},
    [VFS_LOCK] = {"dlssOOZ", "", sizeof(struct vfs_lock)},
    [VFS_PIPE] = {"q", "", sizeof(struct vfs_pipe), 3},
    [VFS_READ] = {"dsO", "o"},
    [VFS_WRITE] = {"dsO", "i", sizeof(struct vfs_written)},
    [VFS_SEEK] = {"dsO", ""},
    [VFS_READ_DIRECTORY] = {"D", "o"},
    [VFS_DEVICE_CONTROL] = {"dsIN", "o"},
    [VFS_POLL] = {"T", "f"},
    [VFS_SOCKET] = {"dnZZhjzkev", "o", sizeof(struct net_call)},
    [VFS_MAP] = {"ASPds", ""},
    [VFS_UNMAP] = {"AS", "", 0, 2},
    [VFS_SYNC_MAPPED] = {"ASZzs", "", 0, 2},
    [VFS_SYNC] = {"D", "", 0, 30},
    [VFS_UMASK] = {"zzs", "", 0, 4},
    [VFS_GET_DIRECTORY] = {"", "o"},
    [VFS_DESCRIBE_MOUNT] = {"s", "o", sizeof(struct vfs_mount), 4},
    [VFS_CHANGE_DIRECTORY] = {"wzzz", "p", 0, 8},
    [VFS_ACCESS] = {"wasz", "p"},
    [VFS_STATUS] = {"wazz", "po"},
    [VFS_VOLUME_STATUS] = {"wzzz", "po", 0, 2},
    [VFS_READ_LINK] = {"wazz", "po"},
    [VFS_CHANGE_MODE] = {"wamz", "p"},
    [VFS_CHANGE_OWNER] = {"wazzuu", "p"},
    [VFS_CHANGE_TIMES] = {"wazzVOVO", "p"},
    [VFS_TRUNCATE] = {"wzzzO", "p", sizeof(struct vfs_written)},
    [VFS_MAKE_DIRECTORY] = {"wzmz", "p"},
    [VFS_MAKE_NODE] = {"wzmz", "p"},
    [VFS_MAKE_SYMLINK] = {"wzzz", "pp"},
    [VFS_UNLINK] = {"wazz", "p"},
    [VFS_MOUNT] = {"wzzz", "p", 0, 8},
    [VFS_UNMOUNT] = {"wzzz", "p", 0, 8},
    [VFS_LINK] = {"wazzw", "pp"},
    [VFS_RENAME] = {"wzzzw", "pp"},
};

static const struct shape pm_shapes[PM_REQUEST_COUNT] = {
    [PM_FORK] = {"", "", 0, 4},
    [PM_EXEC] = {"bb", "px"},
    [PM_EXIT] = {"g", "", 0, 100},
    [PM_WAIT] = {"spn", "", sizeof(struct pm_wait_reply)},
    [PM_IDENTITY] = {"p", "", sizeof(struct pm_identity)},
    [PM_SET_GROUP] = {"pp", ""},
    [PM_NEW_SESSION] = {"", ""},
    [PM_SET_IDS] = {"bsuuu", ""},
    [PM_GET_GROUPS] = {"", "o"},
    [PM_SET_GROUPS] = {"", "i"},
    [PM_KILL] = {"Vpgbz", ""},
    [PM_SIGNAL_CHECK] = {"V", ""},
    [PM_SIGNAL_TAKE] = {"", "", sizeof(struct pm_signal)},
    [PM_SIGNAL_WAIT] = {"VT", "", sizeof(struct pm_signal)},
    [PM_BACKGROUND] = {"pgp", ""},
    [PM_TIMER] = {"OOnbzb", "", sizeof(struct pm_timer), 2},
    [PM_TIMER_CREATE] = {"VObgbz", ""},
    [PM_TIMER_DELETE] = {"ZZn", "", 0, 2},
    [PM_USAGE] = {"", "", sizeof(struct pm_times_reply)},
    [PM_RECOVER] = {"", ""},
    [PM_CPU_TIME] = {"p", ""},
    [PM_LIMIT] = {"OVnb", "", sizeof(struct pm_limit)},
    [PM_LIST] = {"", "o"},
    [PM_POWER_OFF] = {"", ""},
    [PM_SIGNAL_GROUP] = {"pgp", ""},
};

static const struct shape vm_shapes[] = {
    [VM_SPACE_CREATE] = {"", ""},    [VM_SPACE_FORK] = {"V", ""},  [VM_SPACE_DESTROY] = {"V", ""},
    [VM_SPACE_CHANGE] = {"V", "i"},  [VM_MAP] = {"ASss", ""},      [VM_UNMAP] = {"ASzz", ""},
    [VM_PROTECT] = {"ASnz", ""},     [VM_HEAP_BREAK] = {"S", ""},  [VM_HEAP_ARM] = {"cn", ""},
    [VM_HEAP_RECLAIM] = {"AAZ", ""}, [VM_HEAP_MAP] = {"ZOZN", ""}, [VM_HEAP_GROW] = {"AO", ""},
    [VM_HEAP_UNMAP] = {"AO", ""},    [VM_MAP_FILE] = {"AS", ""},   [VM_CHECK] = {"ASzz", ""},
};

static const struct shape attest_shapes[] = {
    [0] = {NULL, NULL, 0, 8},         [ATTEST_HAS_KEY] = {"", "", 0, 8},
    [ATTEST_EXCHANGE] = {"", "mw"},   [ATTEST_OFFER] = {"VVV", "o", 0, 8},
    [ATTEST_FOLLOW] = {"", "", 0, 8},
};

/* calls.c puts a component's name over the first three words. */
static const struct shape rm_shape = {"VVVOss", "oo"};

static uint16_t choose_from(const struct shape *shapes, size_t count, struct shape *shape)
{
    for (;;) {
        uint16_t type = (uint16_t)fuzz_below(count + PAST_THE_END);
        *shape = type < count ? shapes[type] : (struct shape){0};
        if (shape->rarity == 0 || fuzz_one_in(shape->rarity)) {
            return type;
        }
    }
}

uint16_t shape_choose(endpoint_t server, struct shape *shape)
{
    *shape = (struct shape){0};
    if (fuzz_one_in(WILD_ONE_IN)) {
        return (uint16_t)(fuzz_wild_value() | FUZZ_REQUEST_TYPES);
    }
    switch (server) {
    case ENDPOINT_VFS:
        /* All of net's protocol lies behind this one request. */
        if (fuzz_one_in(SOCKET_ONE_IN)) {
            *shape = vfs_shapes[VFS_SOCKET];
            return VFS_SOCKET;
        }
        return choose_from(vfs_shapes, COUNT(vfs_shapes), shape);
    case ENDPOINT_PM:
        return choose_from(pm_shapes, COUNT(pm_shapes), shape);
    case ENDPOINT_VM:
        return choose_from(vm_shapes, COUNT(vm_shapes), shape);
    case ENDPOINT_ATTEST:
        return choose_from(attest_shapes, COUNT(attest_shapes), shape);
    case ENDPOINT_RM:
        *shape = rm_shape;
        return (uint16_t)fuzz_below(RM_CRASH + 1 + PAST_THE_END);
    default:
        return (uint16_t)fuzz_below(UNKNOWN_TYPES);
    }
}
