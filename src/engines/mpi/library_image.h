/* Finds text in the MPI library as it is loaded. MPICH has its rules for choosing algorithms only there. */
#ifndef HT_ENGINES_MPI_LIBRARY_IMAGE_H
#define HT_ENGINES_MPI_LIBRARY_IMAGE_H

#include <stddef.h>

/* The first place after `after`, or of all, at which the library's constants have these bytes; or NULL. */
const char *ht_mpi_library_find(const char *bytes, size_t count, const char *after);

#endif
