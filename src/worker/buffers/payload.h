/* What messages contain: 64-bit words in an arithmetic progression, which is quick to write and to check. */
#ifndef HT_WORKER_BUFFERS_PAYLOAD_H
#define HT_WORKER_BUFFERS_PAYLOAD_H

#include <stddef.h>
#include <stdint.h>

/* Word i is first + i * step. A length that is not whole words ends with the leading bytes of the next. */
typedef struct {
    uint64_t first, step;
} ht_payload;

/* Even the first byte differs between neighbouring senders, slots and epochs. */
ht_payload ht_payload_of(uint64_t seed, int sender, uint64_t slot, uint64_t epoch);

/* The poison for a destination: it differs from `payload` in every bit. */
ht_payload ht_payload_inverse(ht_payload payload);
ht_payload ht_payload_sum(ht_payload a, ht_payload b);
unsigned char ht_payload_byte(ht_payload payload, size_t offset);

/* Memory need not be aligned. */
void ht_payload_write(void *memory, size_t bytes, ht_payload payload);
/* The offset of the first byte that differs, or `bytes`. */
size_t ht_payload_compare(const void *memory, size_t bytes, ht_payload payload);
/* Loads every byte, as an application that uses them would. */
void ht_payload_read(const void *memory, size_t bytes);

#endif
