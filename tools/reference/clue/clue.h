/* CLUE as docs/clue.md states it, by brute force: time is quadratic in an event's hits. */
#ifndef REFERENCE_CLUE_H
#define REFERENCE_CLUE_H

#include <hgclue/clue.h>

/* `params` must be valid, with a built-in kernel. A bad value shows in `summary`. Aborts if out of memory. */
void reference_clue(const hgclue_clue_params *params, const hgclue_clue_arrays *arrays, hgclue_clue_summary *summary);

/* The same for HGCLUE_KERNEL_EXPRESSION, with the expression as a C function. */
void reference_clue_with_expression(const hgclue_clue_params *params, float (*expression)(float d),
                                    const hgclue_clue_arrays *arrays, hgclue_clue_summary *summary);

#endif
