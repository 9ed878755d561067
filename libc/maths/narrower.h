/* Defines a complex function for double and float, by rounding what it gives for long double. */
#ifndef MATHS_NARROWER_H
#define MATHS_NARROWER_H

#define NARROWER(name)                                                                             \
    double complex name(double complex z)                                                          \
    {                                                                                              \
        return (double complex)name##l(z);                                                         \
    }                                                                                              \
    float complex name##f(float complex z)                                                         \
    {                                                                                              \
        return (float complex)name##l(z);                                                          \
    }

#endif
