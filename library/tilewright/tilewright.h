/*
 * The operator library, for C. Link with: cc main.c -ltilewright -lpthread -lm -ldl
 * Every function may be called from several threads at once, and after fork().
 */
#ifndef TILEWRIGHT_H
#define TILEWRIGHT_H

#include "runtime/abi.h"
#include "runtime/peaks.h"
#include "tilewright_operators.h"

#endif
