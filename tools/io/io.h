/* Tables in files. A function that returns false or nullptr has described the cause in `error`.
 * Distinct readers, writers and tables may be used on distinct threads. */
#ifndef IO_H
#define IO_H

#include "io/error.h"
#include "io/inference.h"
#include "io/module.h"
#include "io/output.h"
#include "io/reader.h"
#include "io/table.h"
#include "io/writer.h"

#endif
