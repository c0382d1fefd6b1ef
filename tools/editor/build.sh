#!/bin/sh
# Bundles the libraries of Studio's editor, with their licences, into one file.
# It is committed, so that building Rung needs no Node. package.json pins every
# package, the indirect ones too.
set -eu
cd "$(dirname "$0")"
[ -d node_modules ] || npm install --no-package-lock --no-audit --no-fund --loglevel error
{
	echo "/*! Built by tools/editor/build.sh from CodeMirror and node-diff3. Do not edit."
	grep -h '^Copyright' $(find node_modules -iname 'LICENSE*') | LC_ALL=C sort -u
	echo
	sed -n '/^Permission/,$p' node_modules/codemirror/LICENSE
	echo "*/"
	go run github.com/evanw/esbuild/cmd/esbuild editor.js --bundle --format=esm --minify --line-limit=2000 --tsconfig-raw='{}'
} >../../arcade/internal/studio/static/studio-editor.min.js
