# shellcheck shell=bash
# The suites of `./dev test` and `./dev test-long`. Sourced by ./dev, which sets the variables.
# shellcheck disable=SC2154

# Longest first, so that they finish together.
readonly suites=(end_to_end browser increments sql unit)
readonly long_suites=(stress interop cluster dbt package new_seeds interpreted address thread fuzz)

suite_end_to_end() { MLV=$build_dir/bin/mlv pytest --numprocesses "$jobs" --durations=10; }

suite_cluster() { cluster --durations=5; }

suite_browser() { browser --forbid-only; }

suite_package() { test_package; }

# The tests' tables are small, so the second pass takes the path of large ones.
suite_sql() { "$build_dir/bin/sql_file_tests" tests/sql && "$build_dir/bin/sql_file_tests" --write-by-duckdb tests/sql; }

suite_increments() { increments --count 20; }

suite_unit() {
  local folder status=0
  for folder in tests/unit/*/; do
    "$build_dir/bin/$(basename "$folder")_tests" --gtest_brief=1 || status=1
  done
  "$build_dir/bin/function_reference" | diff docs/functions.md - || die "docs/functions.md is stale; run ./dev reference"
  return "$status"
}

suite_stress() { stress --numprocesses "$jobs" --dist worksteal --durations=5; }

suite_interop() { interop --durations=5 && increments --writer spark --count 4; }

suite_dbt() {
  need_virtual_environment dbt
  MLV=$build_dir/bin/mlv DBT=$env_dir/dbt/bin/dbt pytest tests/end_to_end/test_dbt{,_adapters}.py --numprocesses "$jobs"
}

# The seeds differ each day. A scenario that fails is printed with its own.
suite_new_seeds() { increments --seed "$(date +%y%j)000" --count 200; }

suite_interpreted() { "$build_dir/bin/sql_file_tests" --interpret tests/sql; }

suite_address() { sanitize address --count 10; }

suite_thread() { sanitize thread --count 3; }

suite_fuzz() { tools/fuzz.sh 60; }

install_servers() {
  need_cloud_servers
  need_tpch_generator
}

prepare_suites() {
  need_toolchain
  need_console_packages all
  # Downloads go on while the compilers work. One that fails is tried again below.
  install_servers &
  build mlv cloud sql_file_tests unit_tests file_faults shifted_clock function_reference
  wait
  install_servers
  need_python_packages
  cd "$root" || return
}

suite() {
  declare -F "suite_${1:-}" >/dev/null || die "name one of the suites: ${suites[*]} ${long_suites[*]}"
  [[ -n ${MLV_SUITE_LOGS:-} ]] || { prepare_suites && "suite_$1"; return; }
  # One of several, so its output is shown in one piece.
  local log=$MLV_SUITE_LOGS/$1.log verdict=passed
  ("suite_$1") >"$log" 2>&1 || { verdict=failed && echo "$1" >>"$MLV_SUITE_LOGS/failed"; }
  cat "$log"
  say "$1 $verdict in $SECONDS s"
}

# run_suites AT_ONCE SUITE...: runs every suite even when one fails, so that one run shows all that is wrong.
run_suites() {
  local options=()
  [[ $build_type == Release ]] || options=(--debug)
  prepare_suites
  export MLV_SUITE_LOGS=$build_dir/suites
  rm -rf "$MLV_SUITE_LOGS" && mkdir "$MLV_SUITE_LOGS"
  say "Testing. Each suite is shown when it ends, and until then in $MLV_SUITE_LOGS"
  # Not as the shell's background jobs, which ignore the Ctrl-C that some tests send.
  printf '%s\n' "${@:2}" | xargs --max-procs "$1" --max-args 1 "$root/dev" suite "${options[@]}"
  [[ ! -f $MLV_SUITE_LOGS/failed ]] || die "failed: $(xargs <"$MLV_SUITE_LOGS/failed")"
}
