#!/bin/sh
# Installs pinned developer tools into .tools, which git ignores.
# Usage: install.sh PART...   where a part is lint, python, node, rust, rust-wasi or wasm-tools.
# A part is installed again only when its pins change.
set -eu
cd "$(dirname "$0")/../.."
mkdir -p .tools/bin
tools=$PWD/.tools

GOLANGCI_LINT=2.12.2
SQLC=v1.31.1
RUST=1.96.0
WASM_TOOLS=1.263.0

pins_lint() { echo "$GOLANGCI_LINT $SQLC"; }
install_lint() {
	micromamba create -qy -p "$tools/lint" -c conda-forge "golangci-lint=$GOLANGCI_LINT"
	ln -sf ../lint/bin/golangci-lint "$tools/bin/"
	CGO_ENABLED=0 GOBIN="$tools/bin" go install -gcflags=all='-N -l' "github.com/sqlc-dev/sqlc/cmd/sqlc@$SQLC"
}

pins_python() { cat tools/interop/requirements.txt; }
install_python() {
	python3 -m venv "$tools/py"
	"$tools/py/bin/pip" install --quiet --no-compile -r tools/interop/requirements.txt
}

pins_node() { cat tools/interop/package.json; }
install_node() {
	mkdir -p "$tools/node"
	cp tools/interop/package.json "$tools/node/"
	npm install --prefix "$tools/node" --no-audit --no-fund --loglevel error
}

pins_rust() { echo "$RUST"; }
install_rust() {
	micromamba create -qy -p "$tools/rust" -c conda-forge "rust=$RUST" "rust-std-wasm32-unknown-unknown=$RUST"
}

# conda-forge has no standard library for wasm32-wasip1. This builds one from Rust's source,
# over Debian's WASI libc, and puts it where `rustup target add` would.
pins_rust_wasi() { echo "$RUST"; }
install_rust_wasi() {
	micromamba install -qy -p "$tools/rust" -c conda-forge "rust-src=$RUST"
	PATH=$tools/rust/bin:$PATH
	target=$tools/rust/lib/rustlib/wasm32-wasip1/lib
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
	cd "$scratch"
	cargo init --quiet --lib --vcs none --name empty
	RUSTC_BOOTSTRAP=1 CARGO_PROFILE_RELEASE_OPT_LEVEL=1 \
		RUSTFLAGS="-Cembed-bitcode=yes -Zforce-unstable-if-unmarked --remap-path-prefix=$HOME=~ --remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo --remap-path-prefix=$(rustc --print sysroot)=rust" \
		cargo build --quiet --release -Zbuild-std=std,panic_abort --target wasm32-wasip1 --target-dir built
	apt-get download -qq wasi-libc
	dpkg -x wasi-libc_*.deb libc
	rm -rf "$target" built/wasm32-wasip1/release/deps/libempty-*
	mkdir -p "$target/self-contained"
	cp built/wasm32-wasip1/release/deps/lib* "$target"
	cp libc/usr/lib/wasm32-wasi/crt1-command.o libc/usr/lib/wasm32-wasi/libc.a "$target/self-contained"
}

pins_wasm_tools() { echo "$WASM_TOOLS"; }
install_wasm_tools() {
	# Unoptimised and without debug data: it builds in a third of the time, and tests give it little to do.
	CARGO_PROFILE_DEV_DEBUG=false cargo install --quiet "wasm-tools@$WASM_TOOLS" --locked --debug --root "$tools" \
		--no-default-features --features validate,component,parse,print
}

for part in "$@"; do
	name=$(echo "$part" | tr - _)
	pins=$("pins_$name")
	if [ "$pins" != "$(cat "$tools/$part.pins" 2>/dev/null)" ]; then
		echo "installing $part" >&2
		("install_$name")
		echo "$pins" >"$tools/$part.pins"
	fi
done
