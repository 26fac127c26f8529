# shellcheck shell=bash
# The tour of the orders service. It looks only at its own orders, so a broker may hold what earlier runs left.

# In the console's API.
DEAD_LETTERS=/waybill/api/queues/orders.created/dead-letters

# place PATH JSON: sets ORDER.
place() {
  call 201 POST "$1" "$2"
  ORDER=$(field id)
  LINES_SHOWN=0
}

journal_has() {
  fetch GET "/messages/$ORDER"
  tail -n "+$((LINES_SHOWN + 1))" <<<"$BODY" | grep -E -- "$1" >/dev/null
}

# follow REGEX: waits for a new line of the order's journal that matches, and prints the new lines.
follow() {
  local found=true
  await 30 journal_has "$1" || found=false
  tail -n "+$((LINES_SHOWN + 1))" <<<"$BODY" | sed 's/^/    | /' | show
  LINES_SHOWN=$(($(wc -l <<<"$BODY")))
  $found || die "after 30 seconds, the journal of order $ORDER has no new line that matches: $1"
}

tour_readiness() {
  step "Readiness" "Waybill adds a check to MicroProfile Health, which is down while the broker is away."
  call 200 GET /health/ready
  expect_body '"name":"waybill"'
}

tour_event() {
  step "An event" "Placing an order publishes orders.created, and a handler reserves the stock."
  place /orders '{"sku":"teapot","quantity":2}'
  follow 'attempt 1 +reserved 2 x teapot$'
  expect_body 'arrived as version 2'
}

tour_request() {
  step "A request" "order.get goes out as a message, and the answer comes back as the method's result."
  call 200 GET "/lookups/$ORDER"
  expect_body "\"id\":\"$ORDER\".*\"status\":\"RESERVED\""
  follow 'order.get +attempt 1 +answered with the order'
}

tour_guard() {
  step "One guard, two doors" "With a wrong API key, the same check stops an HTTP request, and then a message."
  API_KEY=wrong call 403 GET "/orders/$ORDER"
  API_KEY=wrong call 403 GET "/lookups/$ORDER"
  follow 'order.get +attempt 1 +denied'
}

tour_versions() {
  step "An older version" "The legacy endpoint still publishes version 1, which has a handler of its own."
  place /orders/legacy '{"sku":"teapot"}'
  follow 'attempt 1 +reserved 1 x teapot, since version 1'
}

tour_retry() {
  step "A retry" "Kettles are sold out, so the handler throws. We restock, and the event comes back by itself."
  place /orders '{"sku":"kettle","quantity":1}'
  follow 'attempt 1 +failed: kettle is out of stock; retry in'
  call 204 PUT /stock/kettle '{"quantity":100}'
  follow 'attempt [2-5] +reserved 1 x kettle'
}

tour_dead_letter() {
  step "A dead letter" "We do not sell samovars, and no retry will change that. The event is set aside, not lost."
  place /orders '{"sku":"samovar","quantity":1}'
  follow 'attempt 1 +kept as a dead letter: permanent-failure'
  call 200 GET "$DEAD_LETTERS?text=$ORDER"
  expect_body 'samovar is not in the catalogue'
  DEAD_LETTER=$(field key)
}

tour_replay() {
  step "A replay" "Samovars join the catalogue, and the console's API sends the dead letter round again."
  call 204 PUT /stock/samovar '{"quantity":100}'
  call 200 POST "$DEAD_LETTERS/$DEAD_LETTER/replay" {}
  follow 'attempt 1 +reserved 1 x samovar'
  call 200 GET "$DEAD_LETTERS?text=$ORDER"
  expect_body '"matched":0'
}

tour_drain() {
  step "A drain" "Reserved orders wait in a queue that nothing consumes, until we call for the van."
  ! journal_has 'put on the van' || die "order $ORDER was shipped before the drain."
  API_KEY=wrong call 403 POST /van
  call 200 POST /van
  expect_body '"delivered":[1-9].*"empty":true'
  follow 'orders.reserved +attempt 1 +put on the van'
}

tour_order() {
  step "Order by key" "Two events share a topic and a key. The first fails once, and the second waits for it."
  call 204 POST "/parcels/$ORDER"
  follow 'parcels.delivered +attempt 1 +signed for'
  BODY=$(tr '\n' ' ' <<<"$BODY")
  expect_body 'the carrier is busy.*handed to the carrier.*signed for'
}

tour_delay() {
  step "A delay" "The reminder is published now, and its handler runs two seconds later."
  call 204 POST "/parcels/$ORDER/reminder"
  local sent=$SECONDS
  follow 'orders.remind +attempt 1 +asked for a review'
  [ "$SECONDS" -gt "$sent" ] || die "the reminder came early."
}

tour_broadcast() {
  step "A broadcast" "Every replica that is up runs this handler, as it would to evict a cache."
  call 204 POST "/parcels/$ORDER/change"
  follow 'orders.changed +attempt 1 +heard by this replica'
}

tour_orders() {
  begin_tour
  BASE_URL=$ORDERS_URL
  tour_readiness
  tour_event
  tour_request
  tour_guard
  tour_versions
  tour_retry
  tour_dead_letter
  tour_replay
  tour_drain
  tour_order
  tour_delay
  tour_broadcast
  end_tour examples-helidon/src/main/java/dev/waybill/examples/orders/handlers
}

# Gives the console something to show: dead letters of two causes, and a paused queue with a backlog.
trouble_orders() {
  local sku
  BASE_URL=$ORDERS_URL
  fetch PUT /stock/kettle '{"quantity":0}'
  fetch POST /waybill/api/queues/orders.reserved/pause {}
  for sku in teapot teapot teapot kettle kettle kettle gramophone sundial gramophone; do
    fetch POST /orders "{\"sku\":\"$sku\",\"quantity\":2}"
  done
}
