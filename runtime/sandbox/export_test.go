package sandbox

import (
	"context"
	"errors"

	"github.com/rung-ladder/rung/runtime/internal/python"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// Category is how a call failed, which the guest's own code can hide.
func (e *Error) Category() string { return string(e.category) }

// PythonImages returns the cache's memory of a started Python, which another process or engine
// may have made, and the memory of one that is started now.
func (r *Runtime) PythonImages(ctx context.Context, wheel []byte) (cached, fresh []byte, err error) {
	c := r.language.(*cpython)
	build, _ := python.Open(wheel)
	code, _ := build.Code()
	kept, keptErr := c.started.sandbox.machine.ImageOnce(ctx, build.ImageKey, func() (*wasm.Module, error) { return nil, errors.New("not cached") })
	made, err := pythonRecipe(build).boot(ctx, c.code, code)
	if err = errors.Join(keptErr, err); err != nil {
		return nil, nil, err
	}
	return kept.Encode(), made.Encode(), nil
}
