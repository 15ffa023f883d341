#!/bin/sh
# Serves what web/build.sh built, to this machine only: web/serve.sh [PORT]
set -eu
cd "$(dirname "$0")/.."
[ -f target/site/marsilea.js ] || web/build.sh
echo "Open http://localhost:${1:-8080}/"
exec python3 -m http.server --bind 127.0.0.1 --directory target/site "${1:-8080}"
