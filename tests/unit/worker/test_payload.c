#include "support/unit.h"
#include "worker/buffers/payload.h"

/* Comparing works on blocks of 64 bytes, in stretches of 4096. */
enum { LONGEST = 2 * 4096 + 75, SLACK = 32 };

static void write_naively(unsigned char *to, size_t bytes, ht_payload payload)
{
    for (uint64_t word = payload.first; bytes > 0; word += payload.step) {
        const size_t part = bytes < 8 ? bytes : 8;
        memcpy(to, &word, part);
        to += part;
        bytes -= part;
    }
}

static void assert_like_reference(size_t bytes)
{
    static unsigned char got[LONGEST + SLACK], expected[LONGEST + SLACK];
    for (size_t shift = 0; shift <= 16; shift++) {
        const ht_payload payload = {.first = random_word(), .step = random_word()};
        memset(got, 0x5a, bytes + SLACK);
        memset(expected, 0x5a, bytes + SLACK);
        ht_payload_write(got + shift, bytes, payload);
        write_naively(expected + shift, bytes, payload);
        assert_int_equal(memcmp(got, expected, bytes + SLACK), 0);
        assert_int_equal(ht_payload_compare(expected + shift, bytes, payload), bytes);
        if (bytes > 0)
            assert_int_equal(ht_payload_byte(payload, bytes - 1), expected[shift + bytes - 1]);
    }
}

TEST(writing_and_comparing_match_a_naive_loop_at_every_alignment_and_length)
{
    for (size_t bytes = 0; bytes <= 200; bytes++)
        assert_like_reference(bytes);
    for (size_t past = 0; past <= 150; past++) {
        assert_like_reference(4096 - 75 + past);
        assert_like_reference(LONGEST - past);
    }
}

TEST(every_single_flipped_bit_is_located)
{
    const size_t lengths[] = {1, 7, 8, 63, 64, 65, 200, 4096 + 64 + 11};
    const ht_payload payload = ht_payload_of(1, 0, 0, 1);
    for (size_t i = 0; i < HT_COUNT(lengths); i++) {
        /* Of exactly the length, so that AddressSanitizer sees a load past the end. */
        unsigned char *memory = malloc(lengths[i]);
        write_naively(memory, lengths[i], payload);
        ht_payload_read(memory, lengths[i]);
        for (size_t bit = 0; bit < 8 * lengths[i]; bit++) {
            memory[bit / 8] ^= (unsigned char)(1 << bit % 8);
            assert_int_equal(ht_payload_compare(memory, lengths[i], payload), bit / 8);
            memory[bit / 8] ^= (unsigned char)(1 << bit % 8);
        }
        free(memory);
    }
}

TEST(poison_differs_from_its_payload_in_every_bit)
{
    unsigned char data[1003], poison[1003];
    for (int round = 0; round < 50; round++) {
        const ht_payload payload = ht_payload_of(random_word(), round, 0, 1);
        ht_payload_write(data, sizeof data, payload);
        ht_payload_write(poison, sizeof poison, ht_payload_inverse(payload));
        for (size_t at = 0; at < sizeof data; at++)
            assert_int_equal(data[at] ^ poison[at], 0xff);
    }
}

TEST(even_one_byte_tells_neighbouring_senders_slots_and_epochs_apart)
{
    for (int round = 0; round < 10000; round++) {
        const uint64_t seed = random_magnitude(32), slot = random_magnitude(20), epoch = random_magnitude(40);
        const int sender = (int)random_magnitude(20);
        const unsigned char own = ht_payload_byte(ht_payload_of(seed, sender, slot, epoch), 0);
        assert_int_not_equal(own, ht_payload_byte(ht_payload_of(seed, sender + 1, slot, epoch), 0));
        assert_int_not_equal(own, ht_payload_byte(ht_payload_of(seed, sender, slot + 1, epoch), 0));
        assert_int_not_equal(own, ht_payload_byte(ht_payload_of(seed, sender, slot, epoch + 1), 0));
        assert_int_not_equal(ht_payload_of(seed, sender, slot, epoch).first,
                             ht_payload_of(seed, sender + 256, slot + 256, epoch + 256).first);
    }
}
