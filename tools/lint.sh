# shellcheck shell=bash
# The checks of `./dev lint`. Sourced by ./dev, which sets the variables.
# shellcheck disable=SC2154

cpp_files() { find src tests bench \( -name '*.cpp' -o -name '*.h' \) -print0; }

lint_format() { cpp_files | xargs -0 clang-format --dry-run --Werror; }

lint_layers() { python tools/check_layers.py; }

lint_initialisers() { python tools/check_initialisers.py; }

lint_python() { ruff format --quiet --check && ruff check --quiet && mypy; }

lint_shell() { shellcheck --external-sources dev .ci/run tools/*.sh tools/*/*.sh examples/*/*.sh; }

lint_web() { run_web_script lint; }

# Reads the release build's unity files, so that the standard headers are parsed once for each folder.
lint_tidy() {
  configure
  cmake --build "$build_dir" --target build.ninja generated/{hive,parquet}_types.h >&2
  python tools/run_clang_tidy.py --build "$build_dir" --jobs "$jobs" "$@"
}

lint() {
  local check failed=()
  need_linters
  need_python_packages
  cd "$root" || return
  if [[ ${1:-} == tidy && $# -gt 1 && -e $2 ]]; then
    lint_tidy "${@:2}"
    return
  fi
  (($#)) || set -- format layers initialisers python shell web tidy
  for check in "$@"; do
    declare -F "lint_$check" >/dev/null || die "there is no check named $check; see ./dev help"
    say "Checking: $check"
    "lint_$check" || failed+=("$check")
  done
  ((${#failed[@]} == 0)) || die "failed: ${failed[*]}"
}

format() {
  need_linters
  need_python_packages
  cd "$root" || return
  cpp_files | xargs -0 clang-format -i
  ruff check --quiet --select I --fix
  ruff format --quiet
  run_web_script format
}
