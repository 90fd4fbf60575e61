# shellcheck shell=bash
# `./dev sanitize`. Sourced by ./dev, which sets the variables and reads those that are set here.
# shellcheck disable=SC2154,SC2034

sanitize() {
  local files
  case ${1:-} in
    address)
      sanitizers=address,undefined
      files=(tests/sql)
      ;;
    thread)
      # These refresh several views at once, and the runner runs several files at once.
      sanitizers=thread
      files=(tests/sql/views tests/sql/quality tests/sql/automation)
      ;;
    *) die "name the sanitizer: address or thread" ;;
  esac
  build_type=Debug
  build_dir=$root/build/$1
  export UBSAN_OPTIONS=print_stacktrace=1
  export TSAN_OPTIONS="halt_on_error=1 suppressions=$root/tests/support/thread_sanitizer.supp"
  cd "$root" || return
  test_sql_files "${files[@]}"
  increments "${@:2}"
}
