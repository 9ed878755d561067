/* The structs by which pm moves the code of --asr programs. pm.h has the requests. */
#ifndef INTERFACES_PROTOCOLS_PM_MOVES_H
#define INTERFACES_PROTOCOLS_PM_MOVES_H

#include <riffle/protocol.h>
#include <riffle/seed.h>

#define PM_NAME_SIZE   32
#define PM_REASON_SIZE 96

/* What libc has seen a program do, after which it may hold addresses that no move can find. */
enum pm_refusal {
    PM_NO_REFUSAL,
    PM_SWITCHES_STACKS,
    PM_RECORDS_CALLERS,
    PM_CHANGES_CODE,
};

/* The part of struct pm_startup that is about moves. A program that lies here harms only itself. */
struct pm_moves {
    uint64_t start; /* of the bodies of its functions, once they have left its code's segment */
    uint64_t size;
    uint64_t is_wanted; /* a move waits for its threads; see PM_MOVE_OFFER */
    uint64_t is_noted;  /* it has kept addresses of this layout; see PM_MOVE_FOLLOW */
    uint64_t refusal;   /* enum pm_refusal */
};

struct pm_move {
    int32_t pid;
    uint32_t fails; /* at its last step, as a test. It needs inspect=on */
};
DECLARE_PAYLOAD(struct pm_move, 8);

/* Where a program's layout came from. */
struct pm_seeds {
    uint8_t plan[RANDOM_SEED_SIZE]; /* zeros for one that was linked to its layout */
    uint8_t code[RANDOM_SEED_SIZE]; /* zeros until it has moved */
    uint64_t generation;
};

struct pm_program {
    uint64_t generation; /* how often it has moved, with its parent's moves before the fork */
    uint64_t failures;
    uint64_t moved_ns;     /* when its layout was drawn, on kernel_clock */
    uint64_t worst_age_ns; /* the longest that a layout of it runs, as things stand */
    uint64_t pause_ns;     /* of its last move */
    uint64_t cost_ns;      /* all of pm's time for that */
    uint64_t fixed_bytes; /* of code that stays, apart from the entries. Known from its first try */
    int32_t pid;
    uint32_t user;
    uint32_t is_busy;       /* it has run since it moved */
    uint32_t is_left_alone; /* for good */
    char name[PM_NAME_SIZE];
    char reason[PM_REASON_SIZE]; /* why its last move failed. Empty if it didn't */
};

#define PM_FOLLOWED_ADDRESSES 256 /* of one request */

#endif
