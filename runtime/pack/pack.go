// Package pack turns WebAssembly modules into cartridges' components and programs.
package pack

import (
	"context"
	"errors"
)

func Component(context.Context, []byte) ([]byte, error)        { return nil, errors.ErrUnsupported }
func Program(_ context.Context, module []byte) ([]byte, error) { return module, nil }
