# shellcheck shell=bash
# What `run` and `full` share: the settings, Debian's packages, and steps that print their times.
set -euo pipefail
cd "$(dirname "$0")/.."
# The tests start hundreds of interpreters. Without bytecode, each would compile NumPy again.
unset PYTHONDONTWRITEBYTECODE

times=()
trap 'printf "%s\n" "" "${times[@]}" "$(printf "%5d s  in all" $SECONDS)"' EXIT

step() {
    local start=$SECONDS
    echo "=== $*"
    "$@"
    times+=("$(printf "%5d s  %s" $((SECONDS - start)) "$*")")
}

debian() {
    dpkg --status "$@" >/dev/null 2>&1 && return
    local apt=(apt-get --quiet --yes)
    [ "$EUID" = 0 ] || apt=(sudo "${apt[@]}")
    "${apt[@]}" update
    "${apt[@]}" install --no-install-recommends "$@"
}
