/* The messenger of MPI's team. */
#ifndef HT_ENGINES_MPI_MESSENGER_H
#define HT_ENGINES_MPI_MESSENGER_H

#include "worker/measure/messenger.h"

extern const ht_messenger HT_MPI_MESSENGER;

#endif
