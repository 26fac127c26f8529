# shellcheck shell=bash
# Fetches a newer NATS server where the system's is one that can lose events, as Debian 12's is.

OLDEST_NATS=2.9.16
NEWER_DEBIAN=trixie
# The tests look here before the system's folders.
NATS_CACHE=$HOME/.cache/waybill

nats_is_recent() {
  local version
  version=$(PATH=$NATS_CACHE:/usr/sbin:$PATH nats-server --version | sed 's/.* v//')
  [ "$(printf '%s\n' "$OLDEST_NATS" "$version" | sort -V | head -n 1)" = "$OLDEST_NATS" ]
}

# Unpacks the next Debian's package from the system's own mirror. It installs nothing, and leaves apt's state alone.
fetch_nats() (
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  cd "$work" || exit
  mkdir -p lists/partial "$NATS_CACHE"
  chmod 755 .
  # shellcheck disable=SC2016 # The fields are apt's.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Created-By: Packages' 'Release: bookworm' | sed -n 1p)
  [ -n "$mirror" ] || exit
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $NEWER_DEBIAN main" >sources.list
  apt=(apt-get -q -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
  "${apt[@]}" update && "${apt[@]}" download "nats-server/$NEWER_DEBIAN" && dpkg-deb --extract nats-server_*.deb files &&
    mv files/usr/sbin/nats-server "$NATS_CACHE/"
)

ensure_recent_nats() {
  nats_is_recent && return
  echo "This needs NATS $OLDEST_NATS or later. Fetching that of Debian $NEWER_DEBIAN into $NATS_CACHE."
  if ! has apt-get || ! fetch_nats || ! nats_is_recent; then
    die "that failed. Put a nats-server of $OLDEST_NATS or later in $NATS_CACHE, and run this again."
  fi
}
