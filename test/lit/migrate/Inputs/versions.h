/* What versions.c offers to versions_instance.c. */
#ifndef TEST_VERSIONS_H
#define TEST_VERSIONS_H

#include <riffle/update.h>

void versions_make(void);
const char *versions_check(void); /* NULL, or what is wrong */
void versions_damage(void);
update_handler versions_convert __attribute__((weak)); /* only the third version has one */

#endif
