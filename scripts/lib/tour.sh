# shellcheck shell=bash
# The words of a guided tour over HTTP: each call is shown and checked. Calls go to BASE_URL, with API_KEY if it is set.

STEP=0

begin_tour() {
  printf '\n%s\n' "Below, > is an HTTP request, < its answer, and | what happened to a message. Ids are shortened."
}

# end_tour HANDLERS_DIRECTORY
end_tour() {
  printf '\n%s\n' "All $STEP steps went as described." "The handlers are in $1."
}

# step TITLE EXPLANATION
step() {
  STEP=$((STEP + 1))
  printf '\n%d. %s\n   %s\n\n' "$STEP" "$1" "$2"
}

# fetch METHOD PATH [JSON]: sets STATUS and BODY. STATUS is 000 if nothing answered.
fetch() {
  local answer options=(--silent --noproxy '*' --max-time 40 --write-out '\n%{http_code}' --request "$1")
  [ -z "${API_KEY:-}" ] || options+=(--header "X-Api-Key: $API_KEY")
  [[ $2 != /waybill/* ]] || options+=(--header "Authorization: Bearer $CONSOLE_TOKEN")
  [ $# -lt 3 ] || options+=(--header 'Content-Type: application/json' --data "$3")
  answer=$(curl --disable "${options[@]}" "$BASE_URL$2") || true
  STATUS=${answer##*$'\n'}
  BODY=${answer%$'\n'*}
  BODY=${BODY%$'\n'}
}

# Prints its input indented, and with each UUID cut to its first group.
show() {
  sed -E -e 's/([0-9a-f]{8})(-[0-9a-f]{4}){3}-[0-9a-f]{12}/\1/g' -e 's/^/   /'
}

# call EXPECTED_STATUS METHOD PATH [JSON]
call() {
  local expected=$1
  shift
  fetch "$@"
  printf '> %s\n< %s\n' "$*" "$STATUS${BODY:+ $BODY}" | show
  [ "$STATUS" = "$expected" ] || die "expected the status $expected, not $STATUS."
}

# body_has REGEX
body_has() {
  grep -Eq -- "$1" <<<"$BODY"
}

# expect_body REGEX
expect_body() {
  body_has "$1" || die "expected the answer to match: $1"
}

# field NAME: a string member of the flat JSON object in BODY.
field() {
  sed -n "s/.*\"$1\":\"\([^\"]*\)\".*/\1/p" <<<"$BODY"
}
