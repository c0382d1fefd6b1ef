#!/bin/sh
# Builds release archives, with checksums and third-party notices, into dist/.
# Usage: dist.sh [OS/ARCH...]
set -eu
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
dist=${DIST:-dist}

# notices BINARY... prints the licence of Go and of each module that is linked in.
notices() {
	printf '== Go\n\n'
	cat "$(go env GOROOT)/LICENSE"
	go version -m "$@" | awk '$1 == "dep" { print $2 }' | sort -u | while read -r module; do
		printf '\n\n== %s\n\n' "$(go list -m "$module")"
		files=$(find "$(go list -m -f '{{.Dir}}' "$module")" -maxdepth 1 -type f \
			\( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort)
		[ -n "$files" ] || { echo "$module has no licence file" >&2; exit 1; }
		echo "$files" | while read -r file; do cat "$file"; done
	done
	# Others' files that are embedded keep their licence beside them.
	git ls-files '*/LICENSE*' | while read -r file; do
		printf '\n\n== %s\n\n' "$(dirname "$file")"
		cat "$file"
	done
}

mkdir -p "$dist"
rm -f "$dist"/rung-*.tar.gz
for target in "$@"; do
	name=rung-${target%/*}-${target#*/}
	mkdir -p "$dist/$name"
	CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/} go build -buildvcs=auto -trimpath -ldflags='-s -w' -o "$dist/$name/" ./cmd/rung
	notices "$dist/$name"/rung* >"$dist/NOTICES"
	mv "$dist/NOTICES" "$dist/$name/THIRD_PARTY_NOTICES"
	cp -R LICENSE README.md docs "$dist/$name/"
	tar -C "$dist" -czf "$dist/$name.tar.gz" "$name"
	rm -r "${dist:?}/$name"
done
(cd "$dist" && shasum -a 256 ./*.tar.gz | sed 's| \./| |' >SHA256SUMS && cat SHA256SUMS)
