#!/bin/sh
# Usage: check_spy_coverage.sh LIBRARY FUNCTION...
# Fails if the library calls an OpenCL function that is not among those given, which the spy would then miss.
set -eu
calls=$(nm --undefined-only "$1" | grep -Eo ' cl[A-Z][A-Za-z]*')
shift
for call in $calls; do
  case " $* " in
  *" $call "*) ;;
  *)
    echo "tests/runtime/spy.c does not wrap $call" >&2
    exit 1
    ;;
  esac
done
