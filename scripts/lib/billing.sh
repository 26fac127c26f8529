# shellcheck shell=bash
# Starts the billing service of examples-wildfly.

BILLING=$PWD/examples-wildfly

# Makes a base directory of its own for WildFly, with MicroProfile Health added and billing deployed.
prepare_wildfly() {
  [ -d "$BILLING/target/wildfly" ] || die "$BILLING/target/wildfly is missing. Run without --no-build."
  WILDFLY_BASE=$LOG_DIR/wildfly
  mkdir -p "$WILDFLY_BASE/deployments"
  cp -R "$BILLING/target/wildfly/standalone/configuration" "$WILDFLY_BASE"
  cp "$BILLING/target/billing.war" "$WILDFLY_BASE/deployments"
  configure_wildfly health.cli
  if [ -n "${BILLING_JDBC_URL:-}" ]; then
    cp "$BILLING"/target/billing/WEB-INF/lib/postgresql-*.jar "$WILDFLY_BASE/deployments/postgresql.jar"
    configure_wildfly postgres.cli
  fi
}

configure_wildfly() {
  sh "$BILLING/target/wildfly/bin/jboss-cli.sh" "-Djboss.server.base.dir=$WILDFLY_BASE" \
    "--file=$BILLING/src/main/wildfly/$1" >"$LOG_DIR/cli.log" 2>&1 || die "WildFly could not be configured."
  rm "$LOG_DIR/cli.log"
}

# start_billing TRANSPORT_URL: sets BILLING_PID, BILLING_URL and BILLING_HEALTH_URL, and returns when it is ready.
start_billing() {
  [ -n "${WILDFLY_BASE:-}" ] || prepare_wildfly
  echo "Starting the billing service on WildFly, on $(without_credentials "$1")"
  # With LAUNCH_JBOSS_IN_BACKGROUND, the script passes signals on to the server.
  WAYBILL_TRANSPORT_URL=$1 API_KEY=$API_KEY LAUNCH_JBOSS_IN_BACKGROUND=true MP_CONFIG_PROFILE=${BILLING_JDBC_URL:+postgres} \
    WAYBILL_GRPC_CLIENT_PRICES_TARGET=${PRICES_TARGET:-127.0.0.1:9090} WAYBILL_CONSOLE_TOKEN=$CONSOLE_TOKEN start_server billing \
    sh "$BILLING/target/wildfly/bin/standalone.sh" "-Djboss.server.base.dir=$WILDFLY_BASE" \
    -Djboss.http.port=0 -Djboss.https.port=0 -Djboss.management.http.port=0
  BILLING_PID=$SERVER_PID
  await 180 billing_is_ready || die "the billing service was not ready after three minutes."
  echo "It is ready at $BILLING_URL"
}

billing_is_ready() {
  local log=$LOG_DIR/billing.log
  ! has_ended "$BILLING_PID" && ! grep -q WFLYSRV0026 "$log" || die "the billing service did not start."
  grep -q WFLYSRV0025 "$log" || return 1
  BILLING_URL=http://127.0.0.1:$(sed -n 's|.*HTTP listener default listening on .*:\([0-9]\{1,\}\).*|\1|p' "$log")/billing
  BILLING_HEALTH_URL=$(sed -n 's|.*management interface listening on \(http://[0-9.:]*\).*|\1|p' "$log")
  BASE_URL=$BILLING_HEALTH_URL fetch GET /health/ready
  [ "$STATUS" = 200 ]
}

stop_billing() {
  stop_server "$BILLING_PID" || die "WildFly did not stop when asked, and was killed."
}

suggest_billing() {
  trouble_billing
  echo "  The console of billing, with some trouble to repair: $BILLING_URL/waybill/#/?token=$CONSOLE_TOKEN"
  echo "  curl -H 'X-Api-Key: $API_KEY' $BILLING_URL/invoices/$INVOICE"
}

# start_private_broker NAME: starts a broker as the tests do, and sets BROKER_URL.
start_private_broker() {
  echo "Starting a private $1"
  start_server "$1" java -cp "$BILLING/target/private-brokers/*" dev.waybill.tck.broker.Standalone "$1"
  await 120 broker_is_ready "$1" "$SERVER_PID" || die "$1 was not ready after two minutes."
}

broker_is_ready() {
  ! has_ended "$2" || die "$1 did not start."
  BROKER_URL=$(sed -n 's/^Ready at //p' "$LOG_DIR/$1.log")
  [ -n "$BROKER_URL" ]
}
