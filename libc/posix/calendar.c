/* The parts of <time.h> that newlib lacks, or takes from too coarse a clock. */
#include <stdint.h>
#include <time.h>

#define NS_A_SECOND       1000000000L
#define SECONDS_A_MINUTE  60
#define MINUTES_AN_HOUR   60
#define HOURS_A_DAY       24
#define DAYS_A_YEAR       365
#define MONTHS_A_YEAR     12
#define YEARS_A_CENTURY   100
#define YEARS_AN_ERA      400
#define TM_YEAR_BASE      1900
#define MARCH             2
#define DAYS_BEFORE_EPOCH 719468 /* from 1 March of the year 0 */

clock_t clock(void)
{
    struct timespec used;
    if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used) < 0) {
        return (clock_t)-1;
    }
    return used.tv_sec * CLOCKS_PER_SEC + used.tv_nsec / (NS_A_SECOND / CLOCKS_PER_SEC);
}

static int64_t divide_down(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

/* Years are counted from March here, so that a leap day is the last of its year. */
static int64_t days_to_month(const struct tm *date)
{
    static const short days_from_march[] = {0, 31, 61, 92, 122, 153, 184, 214, 245, 275, 306, 337};
    int64_t months = ((int64_t)date->tm_year + TM_YEAR_BASE) * MONTHS_A_YEAR + date->tm_mon - MARCH;
    int64_t year = divide_down(months, MONTHS_A_YEAR);
    int64_t leap_days =
        divide_down(year, 4) - divide_down(year, YEARS_A_CENTURY) + divide_down(year, YEARS_AN_ERA);
    return year * DAYS_A_YEAR + leap_days + days_from_march[months - year * MONTHS_A_YEAR] -
           DAYS_BEFORE_EPOCH;
}

time_t timegm(struct tm *date)
{
    int64_t days = days_to_month(date) + date->tm_mday - 1;
    int64_t minutes = (days * HOURS_A_DAY + date->tm_hour) * MINUTES_AN_HOUR + date->tm_min;
    time_t seconds = minutes * SECONDS_A_MINUTE + date->tm_sec;
    return gmtime_r(&seconds, date) == NULL ? -1 : seconds;
}
