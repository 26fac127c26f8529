# shellcheck shell=bash
# Finds a JDK that is new enough.

# Homes that may hold a JDK, one a line, with the user's own choices first.
# WAYBILL_JDK names the only one to use.
jdk_candidates() {
  if [ -n "${WAYBILL_JDK:-}" ]; then
    printf '%s\n' "$WAYBILL_JDK"
    return
  fi
  printf '%s\n' "${JAVA_HOME:-}"
  java -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java\.home = //p'
  printf '%s\n' /usr/lib/jvm/*
  /usr/libexec/java_home 2>/dev/null
  printf '%s\n' "${SDKMAN_DIR:-${HOME:-}/.sdkman}"/candidates/java/*
}

# jdk_version HOME: prints the major version. Asks javac, so that a mere runtime has none.
jdk_version() {
  "$1/bin/javac" -version 2>&1 | sed -n 's/^javac \([0-9]*\).*/\1/p'
}

# find_jdk MINIMUM: prints the home of the first JDK of that version or later, or fails.
find_jdk() {
  local home version
  while IFS= read -r home; do
    [ -n "$home" ] || continue
    version=$(jdk_version "$home") || continue
    if [ "${version:-0}" -ge "$1" ]; then
      printf '%s\n' "$home"
      return
    fi
  done <<<"$(set +e; jdk_candidates)"
  return 1
}

# use_jdk MINIMUM WHO_NEEDS_IT: makes such a JDK the one that Maven and "java" use.
use_jdk() {
  local home
  home=$(find_jdk "$1") || die "$2 needs a JDK $1 or later, and there is none in JAVA_HOME, on the PATH," \
    "in /usr/lib/jvm, or known to /usr/libexec/java_home or SDKMAN. Install one, or point JAVA_HOME at it."
  export JAVA_HOME=$home PATH=$home/bin:$PATH
  echo "Using the JDK in $JAVA_HOME"
}
