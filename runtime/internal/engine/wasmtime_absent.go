//go:build !wasmtime

package engine

import "errors"

func newWasmtime(Options) (Engine, error) {
	return nil, errors.New("this binary has no wasmtime; build it with -tags wasmtime, which needs a C compiler")
}
