/** @file
 * Types and limits common to all modules. Compiles as C, C++ and OpenCL C. */
#ifndef HGCLUE_SHARED_TYPES_H
#define HGCLUE_SHARED_TYPES_H

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
typedef uchar hgclue_u8;
typedef ushort hgclue_u16;
typedef uint hgclue_u32;
typedef int hgclue_i32;
typedef ulong hgclue_u64;
#define HGCLUE_GLOBAL global
/** The address of a column's first element, from its buffer and its offset in bytes. */
#define HGCLUE_COLUMN(type, buffer, offset) ((global type *)((global char *)(buffer) + (offset)))
#else
#include <stdint.h>
typedef uint8_t hgclue_u8;
typedef uint16_t hgclue_u16;
typedef uint32_t hgclue_u32;
typedef int32_t hgclue_i32;
typedef uint64_t hgclue_u64;
#define HGCLUE_GLOBAL
#endif

/** An index that refers to no row. */
#define HGCLUE_NONE 0xFFFFFFFFu

/** The maximum number of hits, digis or queries in one call. */
#define HGCLUE_MAX_ROWS 0x03FFFFFFu

/** A summary's `fault` word holds a row and a module's code for the input error in that row, or this value. The row is
 * in the high bits, so the minimum word identifies the first invalid row, whichever work-item detects it. */
#define HGCLUE_NO_FAULT 0xFFFFFFFFu
#define HGCLUE_FAULT(row, code) ((hgclue_u32)(row) << 6 | (hgclue_u32)(code))
#define HGCLUE_FAULT_ROW(fault) ((fault) >> 6)
#define HGCLUE_FAULT_CODE(fault) ((fault) & 63u)

#endif
