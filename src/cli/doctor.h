/* The parts of `halftrip doctor`. Each prints its own rows. */
#ifndef HT_CLI_DOCTOR_H
#define HT_CLI_DOCTOR_H

#include "cli/launch/launcher.h"

typedef struct {
    const char *launcher; /* the user's own command, or NULL */
    ht_engine_id engine;  /* HT_ENGINE_NONE for all */
    uint64_t timeout_ns;
} ht_doctor_request;

/* Further lines of the text go under its first. An empty label continues the row before. */
void ht_doctor_row(const char *label, const char *format, ...) HT_PRINTF(2);

void ht_doctor_node(void);
void ht_doctor_adapters(void);
void ht_doctor_gpus(uint64_t timeout_ns);

/* Starts the worker, and runs each of `engines` on it. HT_USAGE, with `error`, is for a bad --launcher. */
ht_status ht_doctor_worker(const ht_doctor_request *request, const ht_worker *worker, uint64_t engines,
                           ht_error *error);

#endif
