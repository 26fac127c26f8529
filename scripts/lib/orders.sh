# shellcheck shell=bash
# Starts the orders service of examples-helidon.

ORDERS_JAR=examples-helidon/target/orders.jar

# start_orders TRANSPORT_URL: sets ORDERS_PID, ORDERS_URL and PRICES_TARGET, and returns when the service is ready.
start_orders() {
  [ -f "$ORDERS_JAR" ] || die "$ORDERS_JAR is missing. Run without --no-build."
  echo "Starting the orders service on $(without_credentials "$1")"
  # Port 0 lets the system choose, so no other process can take the port first.
  WAYBILL_TRANSPORT_URL=$1 ORDERS_API_KEY=$API_KEY WAYBILL_CONSOLE_TOKEN=$CONSOLE_TOKEN \
    SERVER_PORT=0 WAYBILL_GRPC_SERVER_PORT=0 start_server orders java -jar "$ORDERS_JAR"
  ORDERS_PID=$SERVER_PID
  await 120 orders_is_ready || die "the orders service was not ready after two minutes."
  PRICES_TARGET=127.0.0.1:$(field 'grpc server' | tr -dc 0-9)
  echo "It is ready at $ORDERS_URL"
}

orders_is_ready() {
  local port
  ! has_ended "$ORDERS_PID" || die "the orders service did not start."
  port=$(sed -n 's|.*Server started on http://[^ ]*:\([0-9]\{1,\}\) .*|\1|p' "$LOG_DIR/orders.log")
  [ -n "$port" ] || return 1
  ORDERS_URL=http://127.0.0.1:$port
  BASE_URL=$ORDERS_URL fetch GET /health/ready
  [ "$STATUS" = 200 ]
}

# save_asyncapi FILE: does nothing if the name is empty.
save_asyncapi() {
  [ -n "$1" ] || return 0
  BASE_URL=$ORDERS_URL fetch GET /asyncapi
  [ "$STATUS" = 200 ] || die "the orders service answered $STATUS for its AsyncAPI document."
  printf '%s\n' "$BODY" >"$1" || die "$1 cannot be written."
  echo "Its AsyncAPI document is in $1"
}

stop_orders() {
  stop_server "$ORDERS_PID" || die "the orders service did not stop when asked, and was killed."
}

suggest_orders() {
  trouble_orders
  cat <<TEXT
  The console of orders, with some trouble to repair: $ORDERS_URL/waybill/#/?token=$CONSOLE_TOKEN
  curl -H 'X-Api-Key: $API_KEY' -H 'Content-Type: application/json' \\
    -d '{"sku":"teapot","quantity":3}' $ORDERS_URL/orders
  curl -H 'X-Api-Key: $API_KEY' $ORDERS_URL/messages
TEXT
}
