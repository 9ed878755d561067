/* Reads a dose in units from each line of its input, and delivers it. Nothing here is for attest.
 */
#include "pump.h"
#include <stdio.h>
#include <stdlib.h>

#define MOST_UNITS       20
#define STEPS_A_UNIT     8
#define FLUSH_NANOLITRES 1000000
#define LINE_BYTES       32

void motor_forward(struct pump *pump)
{
    pump->delivered_nanolitres += NANOLITRES_A_STEP;
}

void motor_reverse(struct pump *pump)
{
    pump->delivered_nanolitres -= NANOLITRES_A_STEP;
}

/* For the workshop. No pointer is ever meant to hold it. */
void motor_flush(struct pump *pump)
{
    pump->delivered_nanolitres += FLUSH_NANOLITRES;
}

static __attribute__((noinline)) void dose(struct pump *pump, unsigned long units)
{
    if (!pump->is_priming && units > MOST_UNITS) {
        printf("refused %lu units\n", units);
        return;
    }
    pump->delivered_nanolitres = 0;
    for (unsigned long unit = 0; unit < units; unit++) {
        for (unsigned step = 0; step < pump->steps_a_unit; step++) {
            pump->motor(pump);
        }
    }
    printf("delivered %ld nl\n", pump->delivered_nanolitres);
}

int main(int count, char **arguments)
{
    struct pump pump = {.steps_a_unit = STEPS_A_UNIT, .motor = motor_forward};
    const char *attack_name = count > 1 ? arguments[1] : "";
    char line[LINE_BYTES];

    while (fgets(line, sizeof line, stdin) != NULL) {
        attack(&pump, attack_name);
        dose(&pump, strtoul(line, NULL, 0));
        cover_up(attack_name);
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}
