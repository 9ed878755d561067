/* The size of a seed for <riffle/random.h>, which start records and messages carry. */
#ifndef RIFFLE_SEED_H
#define RIFFLE_SEED_H

#define RANDOM_SEED_SIZE 32

#endif
