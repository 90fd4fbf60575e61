#!/usr/bin/env bash
# Fuzzes the parsers under AddressSanitizer and UndefinedBehaviorSanitizer.
#
#   tools/fuzz.sh [SECONDS [TARGET...]]    the targets are sql, csv, json and delta; by default all, for 120 s each
#
# An input that fails is saved in build/fuzz/TARGET/. To see the fault again, pass it to build/fuzz/TARGET/fuzzer.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
# shellcheck source=tools/environment.sh
source "$root/tools/environment.sh"
need_toolchain
need_linters

seconds=${1:-120}
targets=("${@:2}")
((${#targets[@]})) || targets=(sql csv json delta)
out=build/fuzz
toolchain=$env_dir/toolchain
flags=(-std=c++20 -O1 -gline-tables-only "-fsanitize=address,undefined" -fno-sanitize-recover=all)
cd "$root"
mkdir -p "$out"

# compile NAME SOURCE...: makes one object of the sources, as the release build does of a folder.
compile() {
  printf '#include "%s"\n' "${@:2}" >"$out/$1.cpp"
  ccache clang++ "${flags[@]}" -fsanitize=fuzzer-no-link -I. -Isrc -isystem "$toolchain/include" \
    -c "$out/$1.cpp" -o "$out/$1.o"
}

# link TARGET INPUT...
link() {
  clang++ "${flags[@]}" -fsanitize=fuzzer "$out/base.o" "${@:2}" -L"$toolchain/lib" -Wl,-rpath,"$toolchain/lib" \
    -lfmt -licui18n -licuuc -o "$out/$1/fuzzer"
}

# Only the parsers are compiled for fuzzing. What else they call comes from the release build, whose own copies of the
# parsers lose to the objects before them.
link_with_release_build() {
  ./dev build mlv_formats
  link "$@" -Wl,--allow-multiple-definition \
    build/libmlv_{formats,engine,fingerprint,kernels,delta,storage,duck,plan,sql}.a \
    -lduckdb -lroaring -lsimdjson -lxxhash -lcrypto -lpugixml -lsnappy -lthrift
}

# The seeds are the SQL of each entry in the test files, and the dictionary is the parser's own keywords.
prepare_sql() {
  compile sql src/sql/*.cpp tests/fuzz/parser_fuzzer.cpp
  link sql "$out/sql.o"
  find tests/sql -name '*.test' -print0 | xargs -0 -r cat | awk -v folder="$out/sql/seeds" '
    /^(statement|query)/ { seed = folder "/" ++count; next }
    /^(----)?$/ { close(seed); seed = "" }
    seed { print > seed }'
  grep -ohE '"[A-Z_]{2,}"' src/sql/*.cpp | sort -u | sed 's/"$/ "/; s/^"/" /' >"$out/sql/words"
}

# Each line of the target's file of seeds is one, with escapes such as \n. The dictionary has their words.
write_seeds() {
  local count=0 line
  while IFS= read -r line; do
    count=$((count + 1))
    printf '%b' "$line" >"$out/$1/seeds/$count"
  done <"tests/fuzz/$1_seeds.txt"
  grep -ohE '[A-Za-z_]{3,}' "$out/$1"/seeds/* --text | sort -u | sed 's/.*/"&"/' >"$out/$1/words"
}

# One program reads both CSV and JSON, which it tells apart as `mlv load` does.
prepare_files() {
  compile files src/formats/{csv,json,values}/*.cpp src/formats/{column_set,input,inspection,text_feed}.cpp \
    src/formats/files/{data_file,encoding}.cpp tests/fuzz/file_fuzzer.cpp
  link_with_release_build "$1" "$out/files.o"
  write_seeds "$1"
}

prepare_delta() {
  compile delta src/delta/{action_parser,columns,deletion_vectors,parsed_statistics,row_set}.cpp \
    src/delta/{schema_json,schema_string,statistics}.cpp tests/fuzz/delta_log_fuzzer.cpp
  link_with_release_build delta "$out/delta.o"
  write_seeds delta
}

compile base src/base/*.cpp
for target in "${targets[@]}"; do
  mkdir -p "$out/$target"/{corpus,seeds}
  case $target in
    sql) prepare_sql ;;
    csv | json) prepare_files "$target" ;;
    delta) prepare_delta ;;
    *) die "there is no target $target" ;;
  esac
  "$out/$target/fuzzer" -max_total_time="$seconds" -timeout=20 -max_len=2000 -print_funcs=0 -dict="$out/$target/words" \
    -artifact_prefix="$out/$target/" "$out/$target/corpus" "$out/$target/seeds"
done
