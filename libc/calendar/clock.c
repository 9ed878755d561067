/* The clocks of ISO C. */
#include <time.h>

#define NS_A_SECOND 1000000000L

clock_t clock(void)
{
    struct timespec used;
    if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used) < 0) {
        return (clock_t)-1;
    }
    return used.tv_sec * CLOCKS_PER_SEC + used.tv_nsec / (NS_A_SECOND / CLOCKS_PER_SEC);
}

time_t time(time_t *result)
{
    struct timespec now;
    if (clock_gettime(CLOCK_REALTIME, &now) < 0) {
        return -1;
    }
    if (result != NULL) {
        *result = now.tv_sec;
    }
    return now.tv_sec;
}

int timespec_getres(struct timespec *resolution, int base)
{
    return base == TIME_UTC && clock_getres(CLOCK_REALTIME, resolution) == 0 ? base : 0;
}
