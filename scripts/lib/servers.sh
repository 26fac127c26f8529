# shellcheck shell=bash
# Starts servers in the background, and stops them by their ids when the script ends.

SERVER_PIDS=

# Makes LOG_DIR, which outlives the script only if it fails.
prepare_servers() {
  LOG_DIR=$(mktemp -d "${TMPDIR:-/tmp}/waybill-demo.XXXXXX")
  trap 'clean_up $?' EXIT
  trap 'exit 130' INT
  trap 'exit 143' TERM
}

# start_server NAME COMMAND...: sets SERVER_PID, and logs to NAME.log.
start_server() {
  local log=$LOG_DIR/$1.log
  shift
  : >"$log"
  "$@" >>"$log" 2>&1 </dev/null &
  SERVER_PID=$!
  SERVER_PIDS="$SERVER_PID $SERVER_PIDS"
}

has_ended() {
  ! kill -0 "$1" 2>/dev/null
}

# stop_server PID: fails if the server had to be killed. The wait is longer than waybill.grace.
stop_server() {
  local status=0
  kill "$1" 2>/dev/null || true
  await 30 has_ended "$1" || {
    kill -9 "$1"
    status=1
  }
  wait "$1" 2>/dev/null || true
  SERVER_PIDS=" $SERVER_PIDS"
  SERVER_PIDS=${SERVER_PIDS/ $1 / }
  return "$status"
}

# clean_up EXIT_STATUS
clean_up() {
  local pid log
  for pid in $SERVER_PIDS; do
    stop_server "$pid" || true
  done
  case $1 in
    0 | 130 | 143) rm -rf "$LOG_DIR" ;;
    *)
      for log in "$LOG_DIR"/*.log; do
        [ -s "$log" ] || continue
        printf '\nThe end of %s, without stack frames:\n' "$log"
        sed '/^[[:space:]]\{1,\}at /d' "$log" | tail -n 30
      done >&2
      ;;
  esac
}
