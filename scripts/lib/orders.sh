# shellcheck shell=bash
# Builds and starts the orders service of examples-helidon.

ORDERS_JAR=examples-helidon/target/orders.jar

build_orders() {
  require mvn "Install Maven 3.8 or later."
  echo "Building Waybill and the orders service. The first time, Maven has much to download."
  mvn -B -Dquick -Dmaven.test.skip -pl examples-helidon -am package >"$LOG_DIR/build.log" 2>&1 ||
    die "the build failed."
  rm "$LOG_DIR/build.log"
}

# start_orders TRANSPORT_URL: sets ORDERS_PID, BASE_URL and API_KEY, and returns when the service is ready.
start_orders() {
  [ -f "$ORDERS_JAR" ] || die "$ORDERS_JAR is missing. Run without --no-build."
  API_KEY=${ORDERS_API_KEY:-$(od -An -N12 -tx1 /dev/urandom | tr -d ' \n')}
  echo "Starting the orders service on $(without_credentials "$1")"
  # Port 0 lets the system choose, so no other process can take the port first.
  WAYBILL_TRANSPORT_URL=$1 ORDERS_API_KEY=$API_KEY SERVER_PORT=0 start_server orders java -jar "$ORDERS_JAR"
  ORDERS_PID=$SERVER_PID
  await 120 orders_is_ready || die "the orders service was not ready after two minutes."
  echo "It is ready at $BASE_URL"
}

orders_is_ready() {
  local port
  ! has_ended "$ORDERS_PID" || die "the orders service did not start."
  port=$(sed -n 's|.*Server started on http://[^ ]*:\([0-9]\{1,\}\) .*|\1|p' "$LOG_DIR/orders.log")
  [ -n "$port" ] || return 1
  BASE_URL=http://127.0.0.1:$port
  fetch GET /health/ready
  [ "$STATUS" = 200 ]
}

without_credentials() {
  sed -e 's|//.*@|//|' -e 's|?.*||' <<<"$1"
}

# Prints how to use the running service, and waits for Ctrl-C.
serve_orders() {
  cat <<TEXT

The service stays up until you press Ctrl-C. It logs to $LOG_DIR/orders.log. Try:

  curl -H 'X-Api-Key: $API_KEY' -H 'Content-Type: application/json' \\
    -d '{"sku":"teapot","quantity":3}' $BASE_URL/orders
  curl -H 'X-Api-Key: $API_KEY' $BASE_URL/messages
TEXT
  wait "$ORDERS_PID" || true
  die "the orders service ended by itself."
}
