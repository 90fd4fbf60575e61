# shellcheck shell=bash
# `./dev package` and its tests. Sourced by ./dev, which sets the variables.
# shellcheck disable=SC2154

# The program with all its libraries, in build/bundle. The wheel's build calls this.
bundle() {
  build mlv cloud
  need_conda_packages packaging
  PATH=$PATH:$env_dir/packaging/bin python "$root/tools/packaging/bundle.py" "$build_dir" "$env_dir/toolchain"
}

package() {
  local name
  need_toolchain
  rm -rf "$root/dist"
  MLV_BUILD_TYPE=$build_type python -m pip wheel --quiet --no-cache-dir --no-deps --wheel-dir "$root/dist" "$root" ||
    return
  name=$("$build_dir/bundle/bin/mlv" --version | tr ' ' -)-linux-$(uname -m)
  tar --create --gzip --file "$root/dist/$name.tar.gz" --directory "$build_dir" --transform "s/^bundle/$name/" \
    --owner=0 --group=0 --numeric-owner bundle &&
    ls "$root"/dist/*
}

test_package() (
  package || exit
  need_cloud_servers
  folder=$(mktemp --directory)
  trap 'rm -rf "$folder"' EXIT
  python -m venv "$folder/environment" &&
    "$folder/environment/bin/pip" install --quiet --no-cache-dir --no-compile --requirement "$lists/wheel.txt" "$root"/dist/*.whl &&
    cd "$folder" && "$folder/environment/bin/pytest" -p no:cacheprovider "$root/tests/package" "$@"
)
