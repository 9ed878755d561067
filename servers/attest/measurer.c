/*
 * The lock modes. A measurement is a record that advances a slice at a time, taking turns with
 * programs, so it can be interrupted, and attest can even be moved, in the middle of one. Every way
 * out of it ends in `stop`, and every wait has a deadline, so no lock is ever left behind.
 */
#include "servers/attest/attest.h"
#include <string.h>

#define SLICE_PAGES  128U
#define BATCH_PAGES  1024U
#define MAX_RESTARTS 8

enum step {
    LOCKS_FIRST = 1 << 0,     /* all at the start, rather than each page before it is hashed */
    RELEASES_HASHED = 1 << 1, /* each page at once, rather than all at the end */
    COPIES = 1 << 2,          /* and releases all, before it hashes */
    RESTORES = 1 << 3,
    EXTENDS = 1 << 4, /* until the verifier says */
};

static const struct {
    enum measure_policy policy;
    unsigned steps;
} modes[MODE_COUNT] = {
    [MODE_NO_LOCK] = {POLICY_NO_LOCK, RELEASES_HASHED},
    [MODE_ALL_LOCK] = {POLICY_WAIT, LOCKS_FIRST},
    [MODE_DEC_LOCK] = {POLICY_WAIT, LOCKS_FIRST | RELEASES_HASHED},
    [MODE_INC_LOCK] = {POLICY_WAIT, 0},
    [MODE_ALL_LOCK_EXT] = {POLICY_WAIT, LOCKS_FIRST | EXTENDS},
    [MODE_INC_LOCK_EXT] = {POLICY_WAIT, EXTENDS},
    [MODE_CPY_LOCK] = {POLICY_WAIT, LOCKS_FIRST | COPIES},
    [MODE_CPY_LOCK_WRITEBACK] = {POLICY_WAIT, LOCKS_FIRST | COPIES | RESTORES},
    [MODE_CPY_LAZY] = {POLICY_KEEP_OLD, LOCKS_FIRST | RELEASES_HASHED},
    [MODE_DETECT] = {POLICY_RELEASE_ALL, LOCKS_FIRST},
};

static enum {
    PHASE_IDLE,
    PHASE_BEGINNING,
    PHASE_COPYING,
    PHASE_HASHING,
    PHASE_PAUSED,
    PHASE_EXTENDED,
} phase;

static struct wire_challenge challenge;
static struct wire_report report;
static struct asker verifier;
static blake2s_state digest;
static uint64_t began_ns;
static uint64_t deadline_ns;
static uint64_t listed;
static uint64_t hashed;
static bool is_all_listed;

static bool mode_has(enum step step)
{
    return (modes[challenge.mode].steps & step) != 0;
}

static struct measure_status read_status(void)
{
    struct measure_status status = {0};

    kernel_measure_status(&status);
    return status;
}

static void stop(void)
{
    kernel_measure_release(MEASURE_ALL);
    struct measure_status status = read_status();
    kernel_measure_end();
    target_end();
    report.writes += status.writes;
    report.waited_ns += status.waited_ns;
    report.flags = (report.flags & ~REPORT_GONE) | (status.is_gone ? REPORT_GONE : 0);
    phase = PHASE_IDLE;
}

static void send(enum report_stage stage)
{
    report.stage = stage;
    if (stage != STAGE_RELEASED) {
        report.measured_ns = kernel_clock() - began_ns;
    }
    challenge_report(&verifier, &report);
    if (stage == STAGE_MEASURED) {
        report.placement = (struct placement){0};
    }
}

static void wait_for_order(void)
{
    kernel_measure_defer(CLASS_SERVICE);
    deadline_ns = kernel_clock() + challenge.hold_ms * NS_PER_MS;
}

static int list_more(uint64_t count)
{
    int64_t added = kernel_measure_lock(count);

    if (added < 0) {
        return (int)added;
    }
    listed += (uint64_t)added;
    is_all_listed = (uint64_t)added < count;
    return 0;
}

static int begin(void)
{
    bool releases_page = challenge.mode == MODE_DETECT && challenge.releases_page;
    int error =
        target_begin(&challenge, releases_page ? POLICY_RELEASE_PAGE : modes[challenge.mode].policy,
                     &report.placement);

    listed = 0;
    hashed = 0;
    is_all_listed = false;
    report.pages = 0;
    challenge_start_digest(&digest, &challenge);
    while (error == 0 && mode_has(LOCKS_FIRST) && !is_all_listed) {
        error = list_more(BATCH_PAGES);
        kernel_progress();
    }
    if (error == 0) {
        kernel_measure_defer(CLASS_FAVOURED);
        phase = mode_has(COPIES) ? PHASE_COPYING : PHASE_HASHING;
    }
    return error;
}

static int copy_slice(void)
{
    int64_t copied = kernel_measure_copy(BATCH_PAGES);

    if (copied >= 0 && copied < BATCH_PAGES) {
        kernel_measure_release(MEASURE_ALL);
        phase = PHASE_HASHING;
    }
    return copied < 0 ? (int)copied : 0;
}

/* Whether a page of zeros has a frame depends on whether it was ever touched, so none counts. */
static bool counts(const struct measured_page *page)
{
    return (page->access & PAGE_EXECUTE) || page->bytes[0] != 0 ||
           memcmp(page->bytes, page->bytes + 1, sizeof page->bytes - 1) != 0;
}

static int hash_page(void)
{
    struct measured_page page;
    int64_t result = kernel_measure_read(hashed, &page);

    if (result == 0 && counts(&page)) {
        if (report.pages++ == 0) {
            report.placement.first_address = page.address;
        }
        blake2s_update(&digest, (const uint8_t *)&page, sizeof page);
    }
    /* No copy of code or of metadata may stay behind. */
    if (result == 0 && !(page.access & PAGE_WRITE)) {
        explicit_bzero(&page, sizeof page);
    }
    hashed++;
    if (mode_has(RELEASES_HASHED)) {
        kernel_measure_release(hashed);
    }
    return result == -ENOENT ? 0 : (int)result;
}

/* No program runs meanwhile, so none sees half of it done. */
static int restore(void)
{
    int64_t result = BATCH_PAGES;

    kernel_measure_defer(CLASS_SERVICE);
    while (result == BATCH_PAGES) {
        result = kernel_measure_restore(BATCH_PAGES);
        kernel_progress();
    }
    report.flags |= read_status().restored_pages < listed ? REPORT_UNRESTORED : 0;
    return result < 0 && result != -ESRCH ? (int)result : 0;
}

static int finish(void)
{
    int error = mode_has(RESTORES) ? restore() : 0;

    if (error != 0) {
        return error;
    }
    blake2s_final(&digest, report.digest, sizeof report.digest);
    if (mode_has(EXTENDS)) {
        phase = PHASE_EXTENDED;
        report.flags |= read_status().is_gone ? REPORT_GONE : 0;
        wait_for_order();
    } else {
        stop();
    }
    send(STAGE_MEASURED);
    return 0;
}

static bool should_react(void)
{
    return challenge.mode == MODE_DETECT && challenge.reaction != REACTION_CONTINUE &&
           read_status().writes != 0;
}

static void react(void)
{
    stop();
    if (challenge.reaction == REACTION_RESTART && report.restarts < MAX_RESTARTS) {
        report.restarts++;
        phase = PHASE_BEGINNING;
    } else {
        report.flags |= REPORT_ABORTED;
        send(STAGE_MEASURED);
    }
}

static int hash_slice(void)
{
    uint64_t end = hashed + SLICE_PAGES;

    if (challenge.pause_after != 0 && challenge.pause_after < end) {
        end = challenge.pause_after;
    }
    int error = is_all_listed ? 0 : list_more(end - listed);
    while (error == 0 && hashed < end && hashed < listed) {
        error = hash_page();
    }
    if (error != 0) {
        return error;
    }
    if (should_react()) {
        react();
    } else if (hashed == challenge.pause_after && hashed != 0) {
        challenge.pause_after = 0;
        phase = PHASE_PAUSED;
        wait_for_order();
        send(STAGE_PAUSED);
    } else if (hashed == listed && is_all_listed) {
        return finish();
    }
    return 0;
}

/* If a component has moved on, its next generation is measured instead. */
static void fail(int error)
{
    bool has_moved = error == -EAGAIN || (error == -ESRCH && phase != PHASE_BEGINNING);

    stop();
    if (has_moved && challenge.component[0] != '\0' && report.restarts < MAX_RESTARTS) {
        report.restarts++;
        phase = PHASE_BEGINNING;
    } else {
        report.error = -error;
        send(STAGE_MEASURED);
    }
}

uint64_t measurer_deadline(void)
{
    return phase == PHASE_IDLE ? NEVER : deadline_ns;
}

void measurer_run(void)
{
    int error = 0;

    deadline_ns = kernel_clock();
    if (phase == PHASE_BEGINNING) {
        error = begin();
    } else if (phase == PHASE_COPYING) {
        error = copy_slice();
    } else if (phase == PHASE_HASHING) {
        error = hash_slice();
    } else {
        report.flags |= REPORT_EXPIRED;
        report.placement = (struct placement){0};
        stop();
    }
    if (error != 0) {
        fail(error);
    }
}

bool measurer_is_busy(void)
{
    return phase != PHASE_IDLE;
}

void measurer_start(struct asker *asker, const struct wire_challenge *accepted)
{
    challenge = *accepted;
    verifier = *asker;
    report = (struct wire_report){0};
    memcpy(report.challenge, challenge.mac, sizeof report.challenge);
    began_ns = kernel_clock();
    phase = PHASE_BEGINNING;
    measurer_run();
}

void measurer_obey(struct asker *asker, const struct wire_order *order)
{
    bool is_release = order->header.type == WIRE_RELEASE;
    bool has_expired = phase == PHASE_IDLE && (report.flags & REPORT_EXPIRED);

    if (!crypto_equal(order->challenge, report.challenge) ||
        !(has_expired || phase == (is_release ? PHASE_EXTENDED : PHASE_PAUSED))) {
        wire_refuse(asker, REFUSAL_STALE);
        return;
    }
    verifier = *asker;
    if (phase == PHASE_PAUSED) {
        kernel_measure_defer(CLASS_FAVOURED);
        phase = PHASE_HASHING;
        deadline_ns = kernel_clock();
        return;
    }
    if (!has_expired) {
        stop();
    }
    send(STAGE_RELEASED);
}
