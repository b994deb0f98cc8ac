# shellcheck shell=bash
# What `run` and `full` share: the settings, Debian's packages, and steps that print their times.
set -euo pipefail
cd "$(dirname "$0")/.."
# The tests start hundreds of interpreters. Without bytecode, each would compile NumPy again.
unset PYTHONDONTWRITEBYTECODE

scratch=$(mktemp -d)
touch "$scratch/times"

finish() {
    jobs -p | while read -r group; do kill -- "-$group" 2>/dev/null || true; done
    printf "\n%s\n%5d s  in all\n" "$(cat "$scratch/times")" $SECONDS
    rm -r "$scratch"
}
trap finish EXIT

step() {
    local start=$SECONDS
    echo "=== $*"
    "$@"
    printf "%5d s  %s\n" $((SECONDS - start)) "$*" >>"$scratch/times"
}

# Starts a step that runs beside the following ones, in a process group of its own.
beside() {
    set -m
    step "$@" >"$scratch/beside" 2>&1 </dev/null &
    set +m
    beside_group=$!
}

# Waits for that step, and prints its output.
rejoin() {
    local status=0
    wait "$beside_group" || status=$?
    cat "$scratch/beside"
    return $status
}

debian() {
    dpkg --status "$@" >/dev/null 2>&1 && return
    local apt=(apt-get --quiet --yes)
    [ "$EUID" = 0 ] || apt=(sudo "${apt[@]}")
    "${apt[@]}" update
    "${apt[@]}" install --no-install-recommends "$@"
}
