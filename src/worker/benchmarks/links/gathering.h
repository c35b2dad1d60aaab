/* Brings what each host knows of its place and its hardware to rank 0. Every rank makes each call. */
#ifndef HT_WORKER_BENCHMARKS_LINKS_GATHERING_H
#define HT_WORKER_BENCHMARKS_LINKS_GATHERING_H

#include "worker/benchmarks/links/inspection.h"
#include "worker/benchmarks/links/scan.h"

/* Sets the scan's switches, from --topology or from Slurm's variables, if there is either. */
ht_status ht_gather_topology(ht_scan *scan, const ht_hardware *hardware, ht_error *error);

/* After the scan. Rank 0 gets the hosts in the order of the endpoints. */
void ht_gather_hardware(const ht_scan *scan, const ht_hardware *hardware, ht_inspection *inspection);

#endif
