/*
 * Finds the local or global that a bad access was meant for. A global is a row of its image's
 * table. A local has a label below it, which outlives it, and its tags tell whether it is live.
 */
#include <riffle/buffers.h>
#include <riffle/format.h>
#include <riffle/kernel.h>

#define LOCAL_STEP     (16UL << LOCALS_SCALE_BITS) /* each local starts at a multiple */
#define FARTHEST_BELOW 0x1000000UL
#define FARTHEST_ABOVE 0x4000UL

/* A live local that is nearer than this is a likelier aim than a dead one that was hit. */
#define DEAD_DISTANCE 128

#define NO_PAGE 1

struct reader {
    space_t space;
    uint64_t page;
    bool is_readable;
    struct page_view view;
};

struct object {
    uint64_t start;
    uint64_t size;
    uint64_t name; /* zero if it has none */
    bool is_dead;
};

struct search {
    uint64_t address;
    uint64_t distance;
    struct object nearest;
};

static bool turn_to(struct reader *reader, uint64_t address)
{
    uint64_t page = address & ~(PAGE_BYTES - 1);

    if (page != reader->page) {
        reader->page = page;
        reader->is_readable = kernel_page_inspect(reader->space, page, &reader->view) >= 0;
    }
    return reader->is_readable;
}

/* What can't be read is zero. */
static void read_bytes(struct reader *reader, uint64_t address, void *to, size_t size)
{
    for (uint8_t *next = to; size > 0; size--, address++) {
        *next++ = turn_to(reader, address) ? reader->view.bytes[address % PAGE_BYTES] : 0;
    }
}

static bool is_closed(struct reader *reader, uint64_t address)
{
    return !turn_to(reader, address) || reader->view.tags[address % PAGE_BYTES / LINE_BYTES] == 0;
}

/* Zero inside the object, and one for the bytes that border on it. */
static uint64_t distance_to(struct object object, uint64_t address)
{
    if (address < object.start) {
        return object.start - address;
    }
    return address - object.start < object.size ? 0 : address - object.start - object.size + 1;
}

static void consider(struct search *search, struct object object)
{
    uint64_t distance = distance_to(object, search->address);

    if (object.is_dead) {
        distance = distance == 0 ? DEAD_DISTANCE : UINT64_MAX;
    }
    if (distance < search->distance) {
        search->distance = distance;
        search->nearest = object;
    }
}

/* Returns whether a live local starts there. */
static bool consider_local(struct reader *reader, struct search *search, uint64_t start)
{
    struct local_label label;
    char mark = 0;

    if (!turn_to(reader, start - 1) || !is_closed(reader, start - 1)) {
        return false;
    }
    read_bytes(reader, start - sizeof label, &label, sizeof label);
    if (label.name >= USER_START && label.name < IMAGE_END) {
        read_bytes(reader, label.name, &mark, 1);
    }
    if (mark != LABEL_MARK) {
        return false;
    }
    bool is_live = !is_closed(reader, start);
    consider(search, (struct object){.start = start,
                                     .size = label.size,
                                     .name = label.name + 1,
                                     .is_dead = !is_live && label.size != 0});
    return is_live;
}

static void search_locals(struct reader *reader, struct search *search)
{
    uint64_t here = search->address / LOCAL_STEP * LOCAL_STEP;

    for (uint64_t away = 0; away < FARTHEST_BELOW; away += LOCAL_STEP) {
        if (consider_local(reader, search, here - away)) {
            break;
        }
    }
    for (uint64_t away = LOCAL_STEP; away <= FARTHEST_ABOVE; away += LOCAL_STEP) {
        if (consider_local(reader, search, here + away)) {
            break;
        }
    }
}

/* False unless the address is in some global's gap. */
static bool search_globals(struct reader *reader, struct search *search, struct global_table table)
{
    bool is_in_gap = false;

    for (uint64_t index = 0; index < table.rows; index++) {
        uint64_t at = table.address + (index * sizeof(struct global_row));
        struct global_row row;
        read_bytes(reader, at, &row, sizeof row);
        struct object global = {.start = at + (uint64_t)(int64_t)row.start,
                                .size = row.size,
                                .name = row.name == 0 ? 0 : at + (uint64_t)(int64_t)row.name};
        uint64_t distance = distance_to(global, search->address);
        is_in_gap |= distance != 0 &&
                     distance <= (search->address < global.start ? row.gap_before : row.gap_after);
        consider(search, global);
    }
    return is_in_gap;
}

static const char *kind_of(const struct buffer_fault *access, struct object object)
{
    bool is_before = access->fault.address < object.start;

    if (!is_in_locals(object.start)) {
        return is_before ? "global-buffer-underflow" : "global-buffer-overflow";
    }
    if (!object.is_dead) {
        return is_before ? "stack-buffer-underflow" : "stack-buffer-overflow";
    }
    /* Above the stack pointer, the frame may be its own or a later one. */
    return is_in_stacks(access->stack_pointer) &&
                   object.start < locals_address(access->stack_pointer)
               ? "stack-use-after-return"
               : "stack-use-after-return-or-scope";
}

static void describe(char *text, struct reader *reader, const struct buffer_fault *access,
                     struct object object)
{
    uint64_t address = access->fault.address;
    uint64_t distance = address - object.start;
    const char *relation = "inside";
    const char *noun = object.name != 0 ? "global" : "literal";
    char name[LABEL_BYTES] = "";

    if (address < object.start) {
        relation = "before";
        distance = object.start - address;
    } else if (distance >= object.size) {
        relation = "after";
        distance -= object.size;
    }
    if (object.name != 0) {
        read_bytes(reader, object.name, name, sizeof name - 1);
    }
    format_text(text, BUFFER_DIAGNOSIS_SIZE, "%s: the %s is %lu byte%s %s a %s%lu-byte %s%s%s",
                kind_of(access, object), access->fault.access == PAGE_WRITE ? "write" : "read",
                distance, distance == 1 ? "" : "s", relation, object.is_dead ? "dead " : "",
                object.size, is_in_locals(address) ? "local" : noun, name[0] != '\0' ? ", " : "",
                name);
}

bool buffers_diagnose(char text[BUFFER_DIAGNOSIS_SIZE], const struct buffer_fault *access)
{
    struct reader reader = {.space = access->space, .page = NO_PAGE};
    struct search search = {.address = access->fault.address, .distance = UINT64_MAX};
    enum fault_kind kind = access->fault.kind;

    if (is_in_locals(search.address) && kind == FAULT_BOUNDS) {
        search_locals(&reader, &search);
    } else if (search.address >= IMAGE_END || (kind != FAULT_BOUNDS && kind != FAULT_UNMAPPED) ||
               !search_globals(&reader, &search, access->globals)) {
        return false;
    }
    if (search.nearest.start == 0) {
        format_text(text, BUFFER_DIAGNOSIS_SIZE,
                    "stack-use-after-return-or-wild-access: the %s is in no live local",
                    access->fault.access == PAGE_WRITE ? "write" : "read");
    } else {
        describe(text, &reader, access, search.nearest);
    }
    return true;
}
