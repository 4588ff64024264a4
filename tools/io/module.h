/* Parts of the tool that need heavy libraries are shared modules, so that other runs do not pay to load them. */
#ifndef IO_MODULE_H
#define IO_MODULE_H

#include "io/error.h"

/* Loads hgclue-NAME.so from beside the program or shared library that contains this code, or from LIBDIR/hgclue
 * relative to the installed program, and gives the address of `symbol`. The module stays loaded. It cannot call
 * functions of the program. */
const void *io_load_module(const char *name, const char *symbol, io_error *error);

#endif
