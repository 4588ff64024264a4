/* Operations on all columns of an HGCLUE_TABLE struct. Those that take host arrays skip the absent ones. */
#ifndef TESTS_CLUE_TABLES_H
#define TESTS_CLUE_TABLES_H

#include "support/support.h"
#include "table_access.h"

/* Gives every column poisoned memory. */
void allocate_arrays(const hgclue_layout *layout, void *arrays, uint32_t row_count);
void free_arrays(const hgclue_layout *layout, const void *arrays);

void upload_inputs(guarded_buffer *guarded, const hgclue_layout *layout, const void *arrays, uint32_t row_count,
                   void *view);
void allocate_outputs(guarded_buffer *guarded, const hgclue_layout *layout, const void *arrays, uint32_t row_count,
                      void *view);
void read_outputs(const guarded_buffer *guarded, const hgclue_layout *layout, const void *arrays, uint32_t row_count,
                  const void *view);

/* Compares the bits of the columns that `actual` has. */
void assert_same_table(const hgclue_layout *layout, const void *actual, const void *expected, uint32_t row_count);

#endif
