# shellcheck shell=bash
# Installs the brokers of which the tests start private copies, the npm that fetches a gRPC peer, and the C
# compiler that gives Redis a slow disk. The browser for the console's tests comes only when it is named.

# One row for each broker. The directory, which may be a glob, is where a package hides the program from the PATH.
#   program        directory              apt-get          dnf              brew
BROKERS='
  rabbitmq-server  /usr/lib/rabbitmq/bin  rabbitmq-server  rabbitmq-server  rabbitmq
  nats-server      /usr/sbin              nats-server      nats-server      nats-server
  redis-server     /usr/bin               redis-server     redis            redis
  initdb           /usr/lib/postgresql/*/bin postgresql    postgresql-server postgresql
  pgbouncer        /usr/sbin              pgbouncer        pgbouncer        pgbouncer
  npm              /usr/bin               npm              nodejs-npm       node
  cc               /usr/bin               build-essential  gcc              gcc
  chromium         /usr/bin               chromium         chromium         chromium
  chromedriver     /usr/bin               chromium-driver  chromedriver     chromedriver
'

. scripts/lib/nats.sh

SERVICE_POLICY=/usr/sbin/policy-rc.d

# is_installed PROGRAM DIRECTORY
is_installed() {
  has "$1" || compgen -G "$2/$1" >/dev/null
}

is_wanted() {
  [[ -z $WANTED && $1 != chrom* || " $WANTED " == *" $1 "* ]]
}

# missing_packages MANAGER: what that manager calls the brokers that are not installed. For any other, their programs.
missing_packages() {
  local program directory apt dnf brew
  while read -r program directory apt dnf brew; do
    if [ -n "$program" ] && is_wanted "$program" && ! is_installed "$program" "$directory"; then
      case $1 in
        apt-get) echo "$apt" ;;
        dnf) echo "$dnf" ;;
        brew) echo "$brew" ;;
        *) echo "$program" ;;
      esac
    fi
  done <<<"$BROKERS" | xargs
}

package_manager() {
  local manager
  for manager in apt-get dnf brew; do
    if has "$manager"; then
      echo "$manager"
      return
    fi
  done
}

as_root() {
  if [ "$(id -u)" -eq 0 ]; then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    echo "This needs root, and there is no sudo: $*" >&2
    return 1
  fi
}

# Debian starts a service as it installs it, unless a policy script forbids that. One that exists is left alone.
apt_install() (
  as_root apt-get update || exit
  if [ ! -e "$SERVICE_POLICY" ]; then
    echo "Adding $SERVICE_POLICY until the install ends, so that no service starts now. One may at the next boot."
    trap 'as_root rm -f "$SERVICE_POLICY"' EXIT
    printf '#!/bin/sh\nexit 101\n' | as_root tee "$SERVICE_POLICY" >/dev/null || exit
    as_root chmod 755 "$SERVICE_POLICY" || exit
  fi
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
)

# install_packages MANAGER PACKAGE...
install_packages() {
  case $1 in
    apt-get) apt_install "${@:2}" ;;
    dnf) as_root dnf install -y "${@:2}" ;;
    brew) brew install "${@:2}" ;;
  esac
}

# install_missing_brokers [PROGRAM...]: those, or else all.
install_missing_brokers() {
  WANTED=$*
  install_wanted_packages
  if is_wanted nats-server; then
    ensure_recent_nats
  fi
}

install_wanted_packages() {
  local manager packages
  manager=$(package_manager)
  # Homebrew links servers into an sbin that is often not on the PATH.
  [ "$manager" != brew ] || PATH=$PATH:$(brew --prefix)/sbin

  packages=$(missing_packages "$manager")
  [ -n "$packages" ] || return 0
  [ -n "$manager" ] || die "this needs $packages, and there is no apt-get, dnf or brew to install with." \
    "Install by hand, onto the PATH, and run this again."

  echo "This needs $packages, which is not installed. Installing with $manager."
  # shellcheck disable=SC2086 # One word for each package.
  install_packages "$manager" $packages || die "$manager could not install $packages. Install by hand and run this again."

  packages=$(missing_packages none)
  [ -z "$packages" ] || die "$manager succeeded, but $packages is not on the PATH. Add it and run this again."
}
