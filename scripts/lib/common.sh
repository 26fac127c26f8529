# shellcheck shell=bash
# What every script needs. All of scripts/ must run on the bash 3.2 that macOS ships.

die() {
  printf '\n%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null 2>&1
}

# require PROGRAM WHAT_TO_DO
require() {
  has "$1" || die "$1 is not on the PATH. $2"
}

# random_hex BYTES
random_hex() {
  od -An "-N$1" -tx1 /dev/urandom | tr -d ' \n'
}

without_credentials() {
  sed -e 's|//.*@|//|' -e 's|?.*||' <<<"$1"
}

# await SECONDS COMMAND...: repeats the command until it succeeds, and fails once the time is up.
await() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@"; do
    [ "$SECONDS" -lt "$deadline" ] || return 1
    sleep 0.1
  done
}
