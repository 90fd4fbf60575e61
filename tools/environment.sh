# shellcheck shell=bash
# Installs tools under .env/ in the checkout, each group on first use and again when its list changes.
# Sourced by ./dev, which sets $root.

mkdir -p "${root:?}/.env"
env_dir=$(cd "$root/.env" && pwd -P)
lists=$root/tools/environment

readonly micromamba_release=2.3.3-0
readonly delta_version=4.3.1
readonly duckdb_version=1.5.1
readonly duckdb_header_sha256=272d6fb05020aee97351a3e39dd7664db6cd6ea863c810453f5b35f0962b6097

say() { printf '==> %s\n' "$*" >&2; }
die() { printf 'error: %s\n' "$*" >&2; exit 1; }

download() {
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --output "$2" "$1"
  elif command -v wget >/dev/null; then
    wget --quiet --output-document "$2" "$1"
  else
    die "set-up needs micromamba, mamba or conda on PATH, or curl or wget to fetch micromamba"
  fi
}

fetch_micromamba() {
  local platform url target=$env_dir/micromamba
  case $(uname -sm) in
    "Linux x86_64") platform=linux-64 ;;
    "Linux aarch64") platform=linux-aarch64 ;;
    *) die "set-up supports Linux on x86_64 and aarch64, not $(uname -sm)" ;;
  esac
  say "Fetching micromamba $micromamba_release"
  url=https://github.com/mamba-org/micromamba-releases/releases/download/$micromamba_release/micromamba-$platform
  download "$url" "$target.part" || die "could not fetch $url; put micromamba, mamba or conda on PATH"
  download "$url.sha256" "$target.sha256" || die "could not fetch $url.sha256"
  [[ $(sha256sum <"$target.part" | cut -c1-64) == $(cut -c1-64 "$target.sha256") ]] ||
    die "the download of $url is damaged; try again"
  chmod +x "$target.part"
  mv "$target.part" "$target"
}

package_manager() {
  command -v micromamba || command -v mamba || command -v conda || {
    [[ -x $env_dir/micromamba ]] || fetch_micromamba
    echo "$env_dir/micromamba"
  }
}

# An environment holds absolute paths, so the stamp names its folder too: a moved checkout installs again.
stamp() { echo "$env_dir" && grep -v '^#' "$lists/$1.txt"; }
# Packages that have left the list do no harm, so switching to an older branch installs nothing.
is_installed() {
  [[ -f $env_dir/$1/packages.txt ]] && ! grep -qFxv -f "$env_dir/$1/packages.txt" <<<"$(stamp "$1")"
}

need_conda_packages() {
  is_installed "$1" && return
  local manager
  manager=$(package_manager) || exit 1
  say "Installing tools/environment/$1.txt"
  rm -rf "${env_dir:?}/$1"
  MAMBA_ROOT_PREFIX=$env_dir/packages CONDA_PKGS_DIRS=$env_dir/packages/pkgs CONDA_REGISTER_ENVS=false \
    "$manager" create --quiet --yes --prefix "$env_dir/$1" --override-channels --channel conda-forge \
    --file "$lists/$1.txt" >&2
  stamp "$1" >"$env_dir/$1/packages.txt"
}

# Keeps the source package too: the benchmarks read the TPC-H queries from it.
need_duckdb_header() {
  local folder=$env_dir/duckdb-$duckdb_version
  if [[ ! -f $folder/include/duckdb.h ]]; then
    say "Fetching the header of DuckDB $duckdb_version"
    mkdir -p "$folder/include"
    "$env_dir/toolchain/bin/python" -m pip download --quiet --no-cache-dir --no-deps --no-binary duckdb \
      --dest "$folder" "duckdb==$duckdb_version" >&2
    tar --extract --gzip --to-stdout --file "$folder/duckdb-$duckdb_version.tar.gz" \
      "duckdb-$duckdb_version/external/duckdb/src/include/duckdb.h" >"$folder/duckdb.h.part"
    [[ $(sha256sum <"$folder/duckdb.h.part" | cut -c1-64) == "$duckdb_header_sha256" ]] ||
      die "duckdb.h from DuckDB's source package does not have the expected hash"
    mv "$folder/duckdb.h.part" "$folder/include/duckdb.h"
  fi
  export MLV_DUCKDB_SOURCE=$folder
}

need_toolchain() {
  need_conda_packages toolchain
  export PATH=$env_dir/toolchain/bin:$PATH
  export CCACHE_DIR=$env_dir/ccache CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
  need_duckdb_header
}

need_linters() {
  need_conda_packages linters
  export PATH=$PATH:$env_dir/linters/bin
}

need_virtual_environment() {
  is_installed "$1" && return
  need_toolchain
  say "Installing tools/environment/$1.txt"
  rm -rf "${env_dir:?}/$1"
  "$env_dir/toolchain/bin/python" -m venv "$env_dir/$1"
  "$env_dir/$1/bin/python" -m pip install --quiet --no-cache-dir --requirement "$lists/$1.txt" >&2
  stamp "$1" >"$env_dir/$1/packages.txt"
}

need_python_packages() {
  need_virtual_environment python
  export PATH=$env_dir/python/bin:$PATH
}

# Also makes sure of DuckDB's source package, which has the queries.
need_tpch_generator() {
  need_toolchain
  need_virtual_environment tpch
  export TPCHGEN=$env_dir/tpch/bin/tpchgen-cli
}

# A Maven that is already on PATH knows the machine's mirrors and certificates, so it comes first.
maven() {
  if command -v mvn >/dev/null; then mvn "$@"; else JAVA_HOME=$env_dir/java/lib/jvm "$env_dir/java/bin/mvn" "$@"; fi
}

# need_jars FOLDER GROUP:ARTIFACT:VERSION...
# Maven fetches exactly these jars. Spark's own spark.jars.packages would ask other hosts too.
need_jars() {
  local coordinates name
  for coordinates in "${@:2}"; do
    name=${coordinates#*:}
    [[ -f $1/${name/:/-}.jar ]] && continue
    say "Fetching $coordinates"
    (cd "$env_dir" && maven --quiet --batch-mode -Dmaven.repo.local="$env_dir/packages/maven" \
      dependency:copy -Dartifact="$coordinates" -DoutputDirectory="$1" >&2)
  done
}

need_delta_jars() {
  export MLV_DELTA_JARS=$env_dir/delta-$delta_version
  need_jars "$MLV_DELTA_JARS" io.delta:{delta-spark_4.1_2.13,delta-storage}:"$delta_version"
}

# Hadoop's connector for S3, in the version of the Hadoop inside PySpark, and the libraries that it was built with.
need_s3a_jars() {
  export MLV_S3A_JARS=$env_dir/s3a-3.4.2
  need_jars "$MLV_S3A_JARS" org.apache.hadoop:hadoop-aws:3.4.2 software.amazon.awssdk:bundle:2.29.52 \
    software.amazon.s3.analyticsaccelerator:analyticsaccelerator-s3:1.2.1
}

need_spark() {
  need_conda_packages java
  need_delta_jars
  export JAVA_HOME=$env_dir/java/lib/jvm
  need_virtual_environment spark
  export MLV_SPARK_STATE=$env_dir/spark-server MLV_SPARK_PYTHON=$env_dir/spark/bin/python
}

# Links web/node_modules to the packages of web/package-lock.json: "build" is those that bundling needs, "all" adds
# the linters and Playwright. Each lock file has a folder of its own, so switching branches installs nothing twice.
need_console_packages() {
  local folder options=()
  need_conda_packages node
  export PATH=$env_dir/node/bin:$PATH
  folder=$env_dir/console/$(sha256sum <"$root/web/package-lock.json" | cut -c1-16)
  if [[ $1 == build && ! -f $folder-all/installed ]]; then
    folder+=-build
    options=(--omit=dev)
  else
    folder+=-all
  fi
  if [[ ! -f $folder/installed ]]; then
    say "Installing web/package-lock.json ($1)"
    mkdir -p "$folder"
    cp "$root"/web/{.npmrc,package.json,package-lock.json} "$folder"
    npm ci --prefix "$folder" --cache "$env_dir/packages/npm" --loglevel error "${options[@]}" >&2
    touch "$folder/installed"
  fi
  ln --symbolic --force --no-target-directory "$folder/node_modules" "$root/web/node_modules"
}

# MinIO and Azurite, which the tests of cloud lakes start on the loopback interface.
need_cloud_servers() {
  local folder=$env_dir/azurite
  need_conda_packages minio
  need_conda_packages node
  cmp --silent "$lists/azurite/package-lock.json" "$folder/installed" && return
  say "Installing tools/environment/azurite"
  mkdir -p "$folder"
  cp "$lists"/azurite/{.npmrc,package.json,package-lock.json} "$folder"
  PATH=$env_dir/node/bin:$PATH npm ci --prefix "$folder" --cache "$env_dir/packages/npm" --loglevel error >&2
  cp "$folder/package-lock.json" "$folder/installed"
}
