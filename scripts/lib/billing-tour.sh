# shellcheck shell=bash
# The tours of the billing service: alone, and beside the orders service.

invoice_has() {
  BASE_URL=$BILLING_URL fetch GET "/invoices/$1"
  body_has "$2"
}

# await_invoice ID REGEX: waits until the invoice matches, and shows it.
await_invoice() {
  await 60 invoice_has "$1" "$2" || true
  BASE_URL=$BILLING_URL call 200 GET "/invoices/$1"
  expect_body "$2"
}

tour_billing() {
  INVOICE=$(random_hex 4)-0000-4000-8000-$(random_hex 6)
  begin_tour
  BASE_URL=$BILLING_HEALTH_URL tour_readiness
  BASE_URL=$BILLING_URL

  step "A transactional handler" "A charge becomes an event, whose handler stores an invoice through JPA."
  API_KEY=wrong call 403 GET "/invoices/$INVOICE"
  call 202 POST /invoices "{\"id\":\"$INVOICE\",\"sku\":\"teapot\",\"quantity\":2}"
  await_invoice "$INVOICE" '"cents":5000'

  step "A drain from an EJB timer" "Issued invoices wait in a queue, which a timer drains every three seconds."
  await_invoice "$INVOICE" '"mailed":true'

  step "A handler on an EJB" "A payment becomes an event, which a stateless bean applies."
  expect_body '"paid":false'
  call 202 POST "/invoices/$INVOICE/payment"
  await_invoice "$INVOICE" '"paid":true'
  end_tour examples-wildfly/src/main/java/dev/waybill/examples/billing/handlers
}

# tour_both TRANSPORT_URL
tour_both() {
  local first second
  begin_tour
  BASE_URL=$ORDERS_URL

  step "An order is billed" "Helidon publishes orders.created. WildFly gets it, calls order.get back, and asks the price over gRPC."
  place /orders '{"sku":"teapot","quantity":3}'
  follow 'order.get +attempt 1 +answered with the order'
  await_invoice "$ORDER" '"description":"3 x teapot"'
  expect_body '"cents":5970'

  step "Inbox and outbox" "The event's id, the invoice and the event invoices.issued were one PostgreSQL transaction."
  grep 'the relay.*(postgres)' "$LOG_DIR/billing.log" | show || die "billing runs without its outbox."
  await_invoice "$ORDER" '"mailed":true'

  step "Billing is down" "We stop WildFly. Orders are still taken, and their events wait in billing's queue."
  stop_billing
  place /orders '{"sku":"teapot","quantity":4}'
  first=$ORDER
  place /orders/legacy '{"sku":"teapot"}'
  second=$ORDER

  step "Billing returns" "WildFly starts again, and catches up."
  start_billing "$1"
  await_invoice "$first" '"description":"4 x teapot"'
  await_invoice "$second" '"description":"1 x teapot"'
  end_tour examples-wildfly/src/main/java/dev/waybill/examples/billing/handlers
}

# Gives the console something to show: payments for no invoice, and a paused queue with a backlog.
trouble_billing() {
  local id
  BASE_URL=$BILLING_URL
  fetch POST /waybill/api/queues/charges.entered/pause {}
  for _ in 1 2 3; do
    id=$(random_hex 4)-0000-4000-8000-$(random_hex 6)
    fetch POST /invoices "{\"id\":\"$id\",\"sku\":\"teapot\",\"quantity\":1}"
    fetch POST "/invoices/$id/payment"
  done
}
