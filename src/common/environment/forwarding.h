/*
 * Takes tuning variables, and halftrip's own, to ranks on other hosts. Through ssh, Open MPI's launcher passes on only
 * the names that start with OMPI_, so each travels as a copy under such a name. Unlike its -x, that needs no change to
 * the user's launcher, which may be a script. The other launchers pass on the whole environment.
 */
#ifndef HT_COMMON_ENVIRONMENT_FORWARDING_H
#define HT_COMMON_ENVIRONMENT_FORWARDING_H

#include <stdbool.h>

/* Adds the copies to this process's environment. Call it just before it becomes the launcher. */
void ht_forward_variables(void);

/* In a rank: sets each variable that it lacks from its copy. Returns whether there was any. */
bool ht_receive_variables(void);

#endif
