/* rm's schedule, on a made-up clock, with things whose work and moves are as each test says. */
#include "servers/rm/schedule.h"
#include "test/check.h"

#define THINGS   16
#define SECOND   NS_PER_SECOND
#define USUAL_NS (10 * NS_PER_MS)

static struct thing {
    struct movable movable;
    struct rm_status status;
    bool is_busy;
    uint64_t takes_ns;
    uint64_t cpu_ns;
    uint64_t moving_ns; /* in all */
    uint64_t oldest_ns;
} things[THINGS];

static struct thing *const kernel = &things[0];
static uint64_t now_ns;
static uint64_t resting_ns; /* with no move under way */

static endpoint_t endpoint_of(const struct movable *movable)
{
    const struct thing *thing = (const struct thing *)movable;

    return thing == kernel ? ENDPOINT_KERNEL : (endpoint_t)(thing - things);
}

static void boot(struct boot_options options, unsigned busy_count)
{
    static const struct movable_kind kind = {.endpoint = endpoint_of};

    movable_count = 0;
    now_ns += 1000 * SECOND;
    resting_ns = 0;
    for (unsigned i = 0; i < THINGS; i++) {
        things[i] = (struct thing){.movable = {.kind = &kind, .status = &things[i].status},
                                   .is_busy = i < busy_count,
                                   .takes_ns = USUAL_NS,
                                   .cpu_ns = USUAL_NS};
        movable_add(&things[i].movable);
        movable_note_birth(&things[i].movable, now_ns);
    }
    schedule_init(&options, now_ns);
}

static void boot_by_default(unsigned busy_count)
{
    boot((struct boot_options){.rerand_period_ns = SECOND, .lifetime_ns = SECOND}, busy_count);
}

static void end_move(struct thing *thing)
{
    uint64_t age_ns = now_ns - thing->movable.born_ns;

    thing->oldest_ns = age_ns > thing->oldest_ns ? age_ns : thing->oldest_ns;
    thing->moving_ns += thing->takes_ns;
    thing->status.generation++;
    movable_note_birth(&thing->movable, now_ns);
    schedule_note_end(&thing->movable, thing->cpu_ns, now_ns);
    thing->movable.moving = ENDPOINT_NONE;
}

/* As rm does, it looks at the schedule only when a move ends, or at the time that it was given. */
static void run_for(uint64_t duration_ns)
{
    uint64_t wake_ns = now_ns;

    for (uint64_t end_ns = now_ns + duration_ns; now_ns < end_ns; now_ns += NS_PER_MS) {
        uint64_t workers = 0;
        for (struct thing *it = things; it < things + THINGS; it++) {
            workers |= it->is_busy ? WORKER_BIT(endpoint_of(&it->movable)) : 0;
            if (movable_is_moving(&it->movable) && now_ns >= it->movable.began_ns + it->takes_ns) {
                end_move(it);
                wake_ns = now_ns;
            }
        }
        if (now_ns >= wake_ns) {
            wake_ns = schedule_note_work(workers, now_ns);
            struct appointment next = schedule_next();
            if (next.start_ns <= now_ns) {
                next.movable->moving = endpoint_of(next.movable);
                next.movable->wish.cause = next.cause;
                next.movable->began_ns = now_ns;
                schedule_note_begin(next.movable);
                next = schedule_next();
            }
            wake_ns = next.start_ns < wake_ns ? next.start_ns : wake_ns;
        }
        resting_ns += schedule_clear_time() == 0 ? NS_PER_MS : 0;
    }
}

/* Those that were born together can't all move at once. */
static void settle(void)
{
    run_for(2 * SECOND);
    for (unsigned i = 0; i < THINGS; i++) {
        things[i].oldest_ns = 0;
    }
}

static uint64_t worst_age(const struct thing *thing)
{
    return schedule_worst_age(&thing->movable, now_ns);
}

static uint64_t all_moves(void)
{
    uint64_t moves = 0;

    for (unsigned i = 0; i < THINGS; i++) {
        moves += things[i].status.generation;
    }
    return moves;
}

TEST(busy_layouts_keep_to_the_lifetime_and_idle_ones_share_the_turns)
{
    boot_by_default(THINGS / 2);
    settle();
    run_for(100 * SECOND);
    for (const struct thing *it = things; it < things + THINGS; it++) {
        CHECK(it->oldest_ns <= (it->is_busy ? SECOND : (THINGS / 2 + 1) * SECOND));
        CHECK(it->status.generation <= (it->is_busy ? 110 : 14));
        CHECK_EQUAL(worst_age(it), SECOND);
    }
}

TEST(an_idle_system_makes_only_its_turns)
{
    boot_by_default(0);
    run_for(100 * SECOND);
    CHECK_EQUAL(all_moves(), 99);
}

TEST(work_in_an_old_layout_is_followed_by_a_move_within_the_lifetime)
{
    for (uint64_t idle_ns = 0; idle_ns < 4 * SECOND; idle_ns += 70 * NS_PER_MS) {
        boot((struct boot_options){.rerand_period_ns = 3600 * SECOND, .lifetime_ns = SECOND}, 0);
        run_for(idle_ns);
        kernel->is_busy = true;
        run_for(SECOND);
        CHECK(kernel->status.generation >= 1);
        CHECK_EQUAL(all_moves(), kernel->status.generation);
    }
}

TEST(off_stops_lifetimes_too_and_then_no_age_is_promised)
{
    boot((struct boot_options){.lifetime_ns = SECOND, .kernel_lifetime_ns = SECOND}, THINGS);
    run_for(10 * SECOND);
    CHECK_EQUAL(all_moves(), 0);
    CHECK(worst_age(kernel) == RM_AGE_UNBOUNDED);

    schedule_set_period(SECOND);
    things[1].status.period_ns = RM_PERIOD_OFF;
    run_for(10 * SECOND);
    CHECK(things[1].status.generation == 0 && things[2].status.generation >= 10);
    CHECK(worst_age(&things[1]) == RM_AGE_UNBOUNDED);
}

TEST(without_a_lifetime_the_worst_age_is_a_round_of_turns)
{
    boot((struct boot_options){.rerand_period_ns = SECOND}, THINGS);
    run_for(100 * SECOND);
    CHECK_EQUAL(worst_age(kernel), THINGS * (SECOND + USUAL_NS));
    CHECK_EQUAL(kernel->oldest_ns, worst_age(kernel));
}

TEST(a_slow_mover_takes_a_tenth_of_the_time_and_delays_no_other)
{
    for (uint64_t takes_ns = 150 * NS_PER_MS; takes_ns < 10 * SECOND; takes_ns *= 4) {
        boot_by_default(THINGS / 2);
        things[1].takes_ns = things[1].cpu_ns = takes_ns;
        settle();
        run_for(200 * takes_ns);
        CHECK(things[1].status.generation >= 20 && things[1].status.generation <= 23);
        CHECK(worst_age(&things[1]) >= things[1].oldest_ns - SECOND / 10);
        CHECK(worst_age(&things[1]) <= things[1].oldest_ns + SECOND / 10);
        CHECK(kernel->oldest_ns < SECOND + SECOND / 5);
    }
}

TEST(a_stuck_move_delays_no_other_shows_in_the_worst_age_and_leaves_no_debt)
{
    boot_by_default(THINGS / 2);
    settle();
    things[1].takes_ns = 10 * SECOND;
    uint64_t turns = things[THINGS - 1].status.generation;
    run_for(9 * SECOND);
    CHECK(worst_age(&things[1]) >= 9 * SECOND);
    CHECK(kernel->oldest_ns < SECOND + SECOND / 5);
    CHECK(things[THINGS - 1].status.generation > turns);

    run_for(2 * SECOND);
    things[1].takes_ns = USUAL_NS;
    run_for(2 * SECOND);
    CHECK_EQUAL(worst_age(&things[1]), SECOND);
}

TEST(the_kernels_own_lifetime_is_kept_whatever_it_costs)
{
    boot((struct boot_options){.rerand_period_ns = SECOND,
                               .lifetime_ns = SECOND,
                               .kernel_lifetime_ns = 50 * NS_PER_MS},
         THINGS / 2);
    run_for(10 * SECOND);
    CHECK(kernel->status.generation >= 180);
    CHECK(things[1].oldest_ns < SECOND + SECOND / 2);
}

TEST(the_shortest_times_leave_some_for_programs)
{
    for (uint64_t takes_ns = USUAL_NS; takes_ns <= SECOND; takes_ns *= 10) {
        boot((struct boot_options){.rerand_period_ns = SECOND, .lifetime_ns = NS_PER_MS}, 4);
        for (unsigned i = 0; i < THINGS; i++) {
            things[i].takes_ns = things[i].cpu_ns = takes_ns;
            things[i].status.period_ns = i < 3 ? NS_PER_MS : RM_PERIOD_SYSTEM;
        }
        run_for(1000 * takes_ns);
        CHECK(resting_ns >= takes_ns / 2);
    }
}

TEST(all_moves_together_leave_half_of_the_time)
{
    for (uint64_t takes_ns = NS_PER_MS; takes_ns <= 100 * NS_PER_MS; takes_ns += 11 * NS_PER_MS) {
        boot((struct boot_options){.rerand_period_ns = NS_PER_MS,
                                   .lifetime_ns = NS_PER_MS,
                                   .kernel_lifetime_ns = NS_PER_MS},
             THINGS);
        for (unsigned i = 0; i < THINGS; i++) {
            things[i].takes_ns = things[i].cpu_ns = takes_ns;
        }
        run_for(20 * SECOND);
        CHECK(resting_ns >= 9 * SECOND);
    }
}
