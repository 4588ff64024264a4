# shellcheck shell=bash
# Runs checks, continues after a failure, and prints a summary on exit. Each check has a log in build/logs. When one
# script starts another, both record there, and only the outermost prints the summary.
# shellcheck source=tools/scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
cd "$root"

logs=$root/build/logs
is_nested=${HGCLUE_NESTED_CHECKS:-}
[[ $is_nested ]] || rm -rf "$logs"
mkdir -p "$logs"
export HGCLUE_NESTED_CHECKS=1

# Meson would choose the byte that fills freed memory at random, so that a failure might not repeat. With 1 to 3,
# rusticl's compiler crashes: see docs/devices.md.
export MALLOC_PERTURB_=165
# Lists skipped tests, for summarize_checks.py.
export PYTEST_ADDOPTS=-rfEs

background_pids=()

# run_in_background COMMAND...: the script waits for it on exit.
run_in_background() {
  {
    trap - INT QUIT # which bash would ignore here
    "$@"
  } &
  background_pids+=($!)
}

# A nested script's exit status tells only whether it ran to its end.
finish_checks() {
  local status=$? pid
  for pid in "${background_pids[@]}"; do wait "$pid" || status=$?; done
  [[ $is_nested ]] || python3 "$scripts/summarize_checks.py" "$logs" "$status" || status=1
  exit "$status"
}
trap finish_checks EXIT

# run_check NAME COMMAND...: prints the verdict and duration, and the log after a failure. A function runs under `set -e`.
run_check() {
  local name=$1 status TIMEFORMAT='%0R s; CPU %0U + %0S s'
  echo "started  $name"
  echo unfinished >"$logs/$name.status"
  set +e
  { time { (set -e; "${@:2}") &>"$logs/$name.log"; }; } 2>"$logs/$name.time"
  status=$?
  set -e
  echo $status >"$logs/$name.status"
  if ((status == 0)); then
    echo "passed   $name ($(<"$logs/$name.time"))"
  else
    flock "$logs" cat "$logs/$name.log" - <<<"FAILED   $name ($(<"$logs/$name.time"))"
  fi
}

# run_required_check NAME COMMAND...: the script exits if this check fails.
run_required_check() {
  run_check "$@"
  [[ $(<"$logs/$1.status") == 0 ]]
}

# Without specialization PoCL compiles each kernel once, not once for each size of grid.
run_with_gpu_schedule() { HGCLUE_SCHEDULE=gpu POCL_WORK_GROUP_SPECIALIZATION=0 "$@"; }

# run_meson_tests NAME DIRECTORY [MESON_TEST_OPTION...]: each test counts as a check.
run_meson_tests() {
  : >"$logs/$1.json" # Meson writes none if no test is selected
  run_check "$1" meson test -C "$2" --no-rebuild --print-errorlogs --logbase "$1" "${@:3}"
  # Meson appends the wrapper's name to the log's.
  find "$2/meson-logs" -name "$1*.json" -exec mv {} "$logs/$1.json" \;
}
