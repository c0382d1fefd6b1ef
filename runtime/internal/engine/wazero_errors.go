package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/tetratelabs/wazero"
)

// wazero keeps the types of its errors to itself, so this file alone goes by their
// words. Tests provoke the first three in the pinned version.
const (
	wazeroOverflow    = "stack overflow"
	wazeroTrapPrefix  = "wasm error: "
	wazeroCachePrefix = "compilationcache:"
	wazeroNoMemory    = "error mmapping" // only keeps advice about the cache out of a message
)

// wazeroFailure sorts the error of a call.
func wazeroFailure(err error) error {
	switch {
	case err == nil:
		return nil
	case err.Error() == wazeroOverflow:
		return StackError{wazeroStackBytes}
	case strings.HasPrefix(err.Error(), wazeroTrapPrefix):
		return Trap{err}
	default:
		return err
	}
}

// blame makes an error of compiling an [InvalidError], unless it is the machine's or the compiler's.
func (e *wazeroEngine) blame(ctx context.Context, binary []byte, err error) error {
	switch {
	case ctx.Err() != nil, errors.As(err, new(syscall.Errno)), errors.As(err, new(*fs.PathError)), errors.As(err, new(*os.LinkError)):
		return err
	case !validates(ctx, binary):
		return InvalidError{err}
	case strings.Contains(err.Error(), wazeroCachePrefix) && !strings.Contains(err.Error(), wazeroNoMemory):
		return fmt.Errorf("compiled code is damaged; delete %s: %w", e.cacheDir, err)
	default:
		return fmt.Errorf("the compiler failed: %w", err)
	}
}

// validates asks the interpreter, which checks a module as the compiler does, but
// has no cache, machine code or executable memory to fail with.
func validates(ctx context.Context, binary []byte) bool {
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter().WithCoreFeatures(wazeroFeatures))
	defer runtime.Close(ctx)
	_, err := runtime.CompileModule(ctx, binary)
	return err == nil
}
