/* `rerand status` and `rerand log`. */
#include "userland/manager/rerand.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const causes[] = {[RM_CAUSE_REQUEST] = "request",
                                     [RM_CAUSE_TURN] = "turn",
                                     [RM_CAUSE_PERIOD] = "period",
                                     [RM_CAUSE_LIFETIME] = "lifetime"};

void begin_json_object(size_t index, const char *name)
{
    printf("%s\n  {\"name\": ", index > 0 ? "," : "");
    print_json_string(name);
}

static void print_period(uint64_t period_ns)
{
    if (period_ns == RM_PERIOD_SYSTEM || period_ns == RM_PERIOD_OFF) {
        fputs(period_ns == RM_PERIOD_OFF ? "off" : "system", stdout);
    } else {
        printf("%lums", period_ns / NS_PER_MS);
    }
}

static void print_status_json(const struct movables *movables)
{
    putchar('[');
    for (size_t i = 0; i < movables->count; i++) {
        const struct rm_status *status = &movables->each[i].status;
        begin_json_object(i, status->name);
        printf(", \"generation\": %lu, \"rollbacks\": %lu, \"restarts\": %lu, \"build\": %u, "
               "\"last_pause_us\": %lu, \"period\": \"",
               status->generation, status->rollbacks, status->restarts, status->build,
               status->last_pause_ns / NS_PER_US);
        print_period(status->period_ns);
        fputs("\"}", stdout);
    }
    puts("\n]");
}

void print_status(bool as_json)
{
    struct movables movables;

    manager_movables(&movables);
    if (as_json) {
        print_status_json(&movables);
        return;
    }
    puts("COMPONENT       GENERATION ROLLBACKS RESTARTS      BUILD LAST PAUSE  PERIOD");
    for (size_t i = 0; i < movables.count; i++) {
        const struct rm_status *status = &movables.each[i].status;
        printf("%-15s %10lu %9lu %8lu %10u %7lu us  ", status->name, status->generation,
               status->rollbacks, status->restarts, status->build,
               status->last_pause_ns / NS_PER_US);
        print_period(status->period_ns);
        putchar('\n');
    }
}

static void print_move_json(const struct rm_move *move)
{
    printf(", \"outcome\": \"%s\", \"reason\": ", move->is_committed ? "committed" : "rolled back");
    print_json_string(move->reason);
    printf(", \"cause\": \"%s\"", causes[move->cause]);
    printf(", \"build\": %u, \"time_us\": %lu, \"load_us\": %lu, \"prepare_us\": %lu, "
           "\"pause_us\": %lu, \"cleanup_us\": %lu, \"total_us\": %lu, \"objects\": %lu, "
           "\"bytes\": %lu, \"dangling_pointers\": %lu, \"age_us\": %lu}",
           move->build, move->time_ns / NS_PER_US, move->load_ns / NS_PER_US,
           move->prepare_ns / NS_PER_US, move->pause_ns / NS_PER_US, move->cleanup_ns / NS_PER_US,
           (move->load_ns + move->prepare_ns + move->pause_ns + move->cleanup_ns) / NS_PER_US,
           move->statistics.objects, move->statistics.bytes, move->statistics.dangling_pointers,
           move->age_ns / NS_PER_US);
}

static void print_move(const struct rm_move *move)
{
    printf("%8lu %-15s %7lu %7lu %7lu %7lu %7lu %8lu %7lu  %s%s\n", move->time_ns / NS_PER_MS,
           move->name, move->load_ns / NS_PER_US, move->prepare_ns / NS_PER_US,
           move->pause_ns / NS_PER_US, move->cleanup_ns / NS_PER_US, move->statistics.objects,
           move->statistics.bytes, move->age_ns / NS_PER_MS,
           move->is_committed ? "committed" : "rolled back: ", move->reason);
}

void print_log(bool as_json)
{
    static struct rm_move moves[RM_LOG_RECORDS];
    int64_t count = ask_rm_log(ENDPOINT_RM, buffer_out(moves, sizeof moves));

    if (count < 0) {
        fail(EXIT_FAILURE, "rm did not answer: %s", strerror((int)-count));
    }
    fputs(as_json ? "["
                  : "    TIME COMPONENT          LOAD PREPARE   PAUSE CLEANUP OBJECTS    BYTES"
                    "     AGE  OUTCOME\n"
                    "      ms                      us      us      us      us                 "
                    "      ms\n",
          stdout);
    for (size_t i = 0; i < (size_t)count; i++) {
        if (as_json) {
            begin_json_object(i, moves[i].name);
            print_move_json(&moves[i]);
        } else {
            print_move(&moves[i]);
        }
    }
    if (as_json) {
        puts("\n]");
    }
}
