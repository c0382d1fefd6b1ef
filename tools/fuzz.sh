#!/bin/sh
# Runs each fuzz test whose "package name" matches, two at a time. A finding is saved under its package's testdata.
# Usage: fuzz.sh [TIME [PATTERN]]
set -eu
cd "$(dirname "$0")/.."
git grep '^func Fuzz' -- '*_test.go' | sed 's|^\(.*\)/[^/]*:func \([A-Za-z0-9]*\).*|./\1 \2|' | grep -E "${2:-.}" |
	FUZZTIME=${1:-10m} xargs -n 2 -P 2 sh -c '
		said=$(go test "$1" -run "^$" -fuzz "^$2\$" -fuzztime "$FUZZTIME" -fuzzminimizetime 20x -parallel 1 2>&1) || { echo "$said"; exit 1; }
		echo "$1 $2: $(echo "$said" | grep execs | tail -n 1)"' sh
