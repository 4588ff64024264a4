/* The arithmetic that the rules require beyond binary32's own. */
#ifndef REFERENCE_CLUE_ARITHMETIC_H
#define REFERENCE_CLUE_ARITHMETIC_H

#include <float.h>
#include <math.h>
#include <stdint.h>

static inline float flush_subnormal(float x) { return fabsf(x) < FLT_MIN ? 0 : x; }

/* For results that devices may round to FLT_MIN or flush, whichever they do first. */
static inline float flush_product(float x) { return fabsf(x) <= FLT_MIN ? 0 : x; }

enum { EXACT_SUM_BITS = 320 };

/* Starts as all zeros. `count[i]` is a signed number of times 2^(i - 149). */
typedef struct exact_sum {
  int64_t count[EXACT_SUM_BITS];
  int not_finite;
} exact_sum;

void exact_sum_add(exact_sum *sum, float term);

/* To nearest even, and +0 if subnormal. Not finite if it overflows or a term was not finite. */
float exact_sum_round(const exact_sum *sum);

/* As docs/arithmetic.md defines them. */
float reference_clue_exp(float x);
float reference_clue_log(float x);

#endif
