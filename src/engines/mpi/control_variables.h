/* A library's settings, through the control variables of MPI_T. */
#ifndef HT_ENGINES_MPI_CONTROL_VARIABLES_H
#define HT_ENGINES_MPI_CONTROL_VARIABLES_H

#include "common/base/alloc.h"

/* The library's number for a variable. */
typedef int ht_cvar;
enum { HT_NO_CVAR = -1 };

/* The first call starts MPI_T, before or after MPI itself. It stays started until the process ends. */
ht_cvar ht_cvar_find(const char *format, ...) HT_PRINTF(1);

/* An integer or a truth value; 0 for HT_NO_CVAR. */
int ht_cvar_number(ht_cvar variable);
/* The caller frees these. The first is the value of any type, and is empty for HT_NO_CVAR. */
char *ht_cvar_text(ht_cvar variable);
char *ht_cvar_description(ht_cvar variable);

/* Adds the names of an enumeration's values, each at its value's place. It adds none if the library gives none. */
void ht_cvar_value_names(ht_cvar variable, ht_words *names);

enum { HT_MAX_OVERRIDES = 2 };

/* Integer variables that are switched between their own values and others, quickly. It starts zeroed. */
typedef struct ht_mpi_overrides {
    struct ht_override *items[HT_MAX_OVERRIDES];
    size_t count;
} ht_mpi_overrides;

/* Returns whether the variable takes the value and reads it back. It then has its own again. */
bool ht_mpi_overrides_add(ht_mpi_overrides *overrides, ht_cvar variable, int value);
void ht_mpi_overrides_apply(const ht_mpi_overrides *overrides, bool in_force);
void ht_mpi_overrides_free(ht_mpi_overrides *overrides);

#endif
