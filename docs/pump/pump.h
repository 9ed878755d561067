/* A dosing pump, for trying path attestation; see docs/attestation.md. */
#ifndef PUMP_H
#define PUMP_H

#include <stdbool.h>

#define NANOLITRES_A_STEP 12500

struct pump {
    unsigned steps_a_unit;
    bool is_priming; /* to fill a new tube, the limit on a dose is lifted */
    void (*motor)(struct pump *);
    long delivered_nanolitres;
};

/* pump.c */
void motor_forward(struct pump *pump);
void motor_reverse(struct pump *pump);
void motor_flush(struct pump *pump);

/* attacker.c: what an attacker does just before a dose, and just after. */
void attack(struct pump *pump, const char *name);
void cover_up(const char *name);

#endif
