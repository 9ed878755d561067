#include "effort.h"

#include "servers/vfs/process.h"

#define MOST_EFFORT 1024

static uint64_t run;
static uint64_t spent;

void effort_begin(void)
{
    run++;
    spent = 0;
}

void effort_spend(uint32_t cost)
{
    spent += cost;
}

bool effort_is_spent(void)
{
    return spent >= MOST_EFFORT;
}

uint64_t effort_run(void)
{
    return run;
}

int64_t effort_pause(struct caller *caller)
{
    caller->wait.ignores_signals = true;
    return wait_for_slice(caller);
}
