/* What the hand-written UPC++ and UPC loops share. It shares nothing with halftrip. */
#ifndef BARE_H
#define BARE_H

#ifdef __cplusplus
extern "C" {
#endif

/* Binds the caller to the CPUs that argument `rank + 1` lists, as in 0-3,8, or exits. GASNet's launchers bind nothing.
 */
void bare_bind(int argc, char **argv, int rank);

/* Times the loop in batches, and prints the median nanoseconds per iteration. */
void bare_time(void (*loop)(long iterations));

#ifdef __cplusplus
}
#endif

#endif
