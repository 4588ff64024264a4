/* The text of the kernels. */
#ifndef HG_SOURCE_H
#define HG_SOURCE_H

#include "runtime/error.h"

typedef struct hg_source_file {
  const char *name; /* relative to cl/ */
  const char *text;
} hg_source_file;

/* Ends with a null name. cl/meson.build generates it. */
extern const hg_source_file hg_embedded_files[];

/* Concatenates `preamble` and the file `name`, with the first #include "..." of each file replaced by its text and the
 * others dropped; an include must therefore not be conditional. Files come from `directory`, except that those under
 * shared/ are always the embedded ones, as all are if `directory` is nullptr. The caller frees `*text`. */
hgclue_status hg_assemble_source(const char *directory, const char *preamble, const char *name, char **text,
                                 hgclue_error *error);

#endif
