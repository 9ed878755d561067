/*
 * Reads DWARF's call frame information, as far as it tells where a caller's rip, rsp and rbp are.
 * A rule for one of those that is anything but an offset makes the frame unknown.
 */
#include "room.h"

/* DWARF's numbers for them. */
#define REGISTER_RBP    6
#define REGISTER_RSP    7
#define REGISTER_RETURN 16

#define LONGEST_RECORD    0x4000 /* so that a file can't make one look-up take long */
#define REMEMBERED_STATES 4
#define OPERAND_MASK      0x3f /* of the three operations that hold their operand */
#define MORE_DIGITS       0x80
#define NEGATIVE          0x40
#define DIGIT_BITS        7
#define WORD_BITS         64
#define UNKNOWN           INT32_MIN

enum operation {
    CFA_NOP = 0x00,
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2 = 0x03,
    CFA_ADVANCE_4 = 0x04,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER = 0x0a,
    CFA_RECALL = 0x0b,
    CFA_DEFINE = 0x0c,
    CFA_DEFINE_REGISTER = 0x0d,
    CFA_DEFINE_OFFSET = 0x0e,
    CFA_SIGNED_OFFSET = 0x11,
    CFA_ARGUMENTS_SIZE = 0x2e,
    CFA_ADVANCE = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
};

/* Reading past the end gives zeros, and is noted. */
struct reader {
    const uint8_t *next;
    const uint8_t *end;
    bool has_failed;
};

struct rules {
    uint64_t top_register;
    int32_t top;
    int32_t saved_return;
    int32_t saved_rbp;
    int32_t saved_rsp;
};

struct machine {
    struct rules rules;
    struct rules initial;
    struct rules remembered[REMEMBERED_STATES];
    unsigned remembered_count;
    uint64_t position; /* in the code */
    uint64_t data_step;
};

static uint64_t read_fixed(struct reader *reader, size_t size)
{
    uint64_t value = 0;

    reader->has_failed |= (size_t)(reader->end - reader->next) < size;
    for (size_t i = 0; i < size && !reader->has_failed; i++) {
        value |= (uint64_t)*reader->next++ << (i * __CHAR_BIT__);
    }
    return value;
}

static uint64_t read_number(struct reader *reader, bool is_signed)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < WORD_BITS - DIGIT_BITS; shift += DIGIT_BITS) {
        uint64_t digit = read_fixed(reader, 1);
        value |= (digit & ~MORE_DIGITS) << shift;
        if ((digit & MORE_DIGITS) == 0) {
            return is_signed && (digit & NEGATIVE) ? value | ~0UL << (shift + DIGIT_BITS) : value;
        }
    }
    reader->has_failed = true;
    return 0;
}

static void skip_block(struct reader *reader)
{
    uint64_t size = read_number(reader, false);

    reader->has_failed |= size > (uint64_t)(reader->end - reader->next);
    reader->next += reader->has_failed ? 0 : size;
}

static int32_t narrowed(uint64_t value)
{
    return (int64_t)value == (int32_t)value ? (int32_t)value : UNKNOWN;
}

/* NULL for a register that no walk needs. */
static int32_t *rule_for(struct rules *rules, uint64_t number)
{
    if (number == REGISTER_RETURN) {
        return &rules->saved_return;
    }
    if (number == REGISTER_RBP) {
        return &rules->saved_rbp;
    }
    return number == REGISTER_RSP ? &rules->saved_rsp : NULL;
}

static void set_rule(struct machine *machine, uint64_t number, int32_t value)
{
    int32_t *rule = rule_for(&machine->rules, number);

    if (rule != NULL) {
        *rule = value;
    }
}

static void set_offset(struct machine *machine, uint64_t number, uint64_t steps)
{
    uint64_t offset = steps * machine->data_step;

    set_rule(machine, number, offset == 0 ? UNKNOWN : narrowed(offset));
}

static void run_on_register(struct machine *machine, struct reader *reader, unsigned operation)
{
    uint64_t number = read_number(reader, false);

    switch (operation) {
    case CFA_UNDEFINED:
    case CFA_SAME_VALUE:
        /* A return address that is undefined ends the stack. An rbp that is, is useless. */
        set_rule(machine, number,
                 (number == REGISTER_RETURN) == (operation == CFA_UNDEFINED) ? 0 : UNKNOWN);
        break;
    case CFA_REGISTER:
        read_number(reader, false);
        set_rule(machine, number, UNKNOWN);
        break;
    case CFA_SIGNED_OFFSET:
        set_offset(machine, number, read_number(reader, true));
        break;
    case CFA_DEFINE:
        machine->rules.top = narrowed(read_number(reader, false));
        machine->rules.top_register = number;
        break;
    case CFA_DEFINE_REGISTER:
        machine->rules.top_register = number;
        break;
    default:
        reader->has_failed = true;
    }
}

static void run_operation(struct machine *machine, struct reader *reader)
{
    unsigned byte = (unsigned)read_fixed(reader, 1);
    unsigned operand = byte & OPERAND_MASK;
    const int32_t *initial = rule_for(&machine->initial, operand);

    switch (byte > OPERAND_MASK ? byte - operand : byte) {
    case CFA_NOP:
        break;
    case CFA_ADVANCE:
        machine->position += operand;
        break;
    case CFA_ADVANCE_1:
        machine->position += read_fixed(reader, sizeof(uint8_t));
        break;
    case CFA_ADVANCE_2:
        machine->position += read_fixed(reader, sizeof(uint16_t));
        break;
    case CFA_ADVANCE_4:
        machine->position += read_fixed(reader, sizeof(uint32_t));
        break;
    case CFA_OFFSET:
        set_offset(machine, operand, read_number(reader, false));
        break;
    case CFA_RESTORE:
        set_rule(machine, operand, initial != NULL ? *initial : 0);
        break;
    case CFA_REMEMBER:
        reader->has_failed |= machine->remembered_count == REMEMBERED_STATES;
        machine->remembered[machine->remembered_count++ % REMEMBERED_STATES] = machine->rules;
        break;
    case CFA_RECALL:
        reader->has_failed |= machine->remembered_count == 0;
        machine->rules = machine->remembered[--machine->remembered_count % REMEMBERED_STATES];
        break;
    case CFA_DEFINE_OFFSET:
        machine->rules.top = narrowed(read_number(reader, false));
        break;
    case CFA_ARGUMENTS_SIZE:
        read_number(reader, false);
        break;
    default:
        run_on_register(machine, reader, byte);
    }
}

static bool run(struct machine *machine, struct reader *reader, uint64_t distance)
{
    while (reader->next < reader->end && !reader->has_failed && machine->position <= distance) {
        run_operation(machine, reader);
    }
    return !reader->has_failed;
}

/* The record at that offset, from just after its length. */
static struct reader open_record(const uint8_t *tables, uint64_t size, uint64_t offset)
{
    struct reader reader = {tables + (offset < size ? offset : size), tables + size, false};
    uint64_t length = read_fixed(&reader, sizeof(uint32_t));

    reader.has_failed |= length > LONGEST_RECORD || length > (uint64_t)(reader.end - reader.next);
    reader.end = reader.has_failed ? reader.next : reader.next + length;
    return reader;
}

/* Runs the record that descriptions share. */
static bool start_machine(struct machine *machine, struct reader common, bool *is_signal)
{
    bool is_sound = read_fixed(&common, sizeof(uint32_t)) == 0 && read_fixed(&common, 1) == 1 &&
                    read_fixed(&common, 1) == 'z';

    for (uint64_t letter; (letter = read_fixed(&common, 1)) != '\0';) {
        *is_signal |= letter == 'S';
    }
    is_sound &= read_number(&common, false) == 1; /* the step of code */
    machine->data_step = read_number(&common, true);
    is_sound &= read_fixed(&common, 1) == REGISTER_RETURN;
    skip_block(&common);
    is_sound &= run(machine, &common, 0);
    machine->initial = machine->rules;
    return is_sound;
}

bool placer_code_read_rules(const uint8_t *tables, uint64_t size, uint32_t record,
                            uint32_t distance, struct placer_frame *frame)
{
    struct machine machine = {.rules = {.top = UNKNOWN, .saved_return = UNKNOWN}};
    struct reader description = open_record(tables, size, record);
    uint64_t common = record + sizeof(uint32_t) - read_fixed(&description, sizeof(uint32_t));
    bool is_signal = false;

    read_fixed(&description, sizeof(uint32_t)); /* the code's address, which a relocation gave */
    uint64_t length = read_fixed(&description, sizeof(uint32_t));
    skip_block(&description);
    if (distance >= length ||
        !start_machine(&machine, open_record(tables, size, common), &is_signal) ||
        !run(&machine, &description, distance)) {
        return false;
    }
    const struct rules *rules = &machine.rules;
    *frame = (struct placer_frame){
        .top = rules->top,
        .saved_return = rules->saved_return,
        .saved_rbp = rules->saved_rbp,
        .saved_rsp = rules->saved_rsp,
        .counts_from_rbp = rules->top_register == REGISTER_RBP,
        .interrupts_caller = is_signal,
    };
    return (frame->counts_from_rbp || rules->top_register == REGISTER_RSP) &&
           rules->top != UNKNOWN && rules->saved_return != UNKNOWN && rules->saved_rbp != UNKNOWN &&
           rules->saved_rsp != UNKNOWN;
}
