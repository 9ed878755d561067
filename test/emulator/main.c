/* Prints each check's outcome. */
#include "bare.h"

void expect(bool holds, const char *text)
{
    print(holds ? "ok " : "FAILED ");
    print(text);
    print("\n");
}

int main(void)
{
    set_up();
    check_bounds();
    check_tags();
    check_strings();
    check_pcid();
    finish();
    return 0;
}
