package engine

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tetratelabs/wazero"

	"github.com/rung-ladder/rung/internal/diskcache"
)

// compileCached compiles through the disk cache, and holds that to its size. A
// cache that takes no more, such as one on a full disk, fails no module.
func (e *wazeroEngine) compileCached(ctx context.Context, binary []byte) (wazero.CompiledModule, error) {
	defer e.trimCache()
	compiled, err := e.runtime.CompileModule(ctx, binary)
	if !wroteNoDraft(err) {
		return compiled, err
	}
	// wazero 1.12 keeps the code in memory before it writes it, so the second call
	// finds it there. Closing once gives up the hold of the first.
	if compiled, err = e.runtime.CompileModule(ctx, binary); err != nil {
		return nil, err
	}
	return compiled, compiled.Close(ctx)
}

// wroteNoDraft reports whether err is about the file that wazero writes and then renames.
func wroteNoDraft(err error) bool {
	onPath, ok := errors.AsType[*fs.PathError](err)
	return ok && strings.HasSuffix(onPath.Path, ".tmp") || errors.As(err, new(*os.LinkError))
}

// trimCache touches only the folders of wazero's versions, since an operator may keep other files beside them.
func (e *wazeroEngine) trimCache() {
	var dirs []string
	entries, _ := os.ReadDir(e.cacheDir) // With no cache there are none.
	for _, entry := range entries {
		if ours, _ := filepath.Match("wazero-*-*-*", entry.Name()); ours {
			dirs = append(dirs, filepath.Join(e.cacheDir, entry.Name()))
		}
	}
	diskcache.Trim(e.cacheBytes, dirs...)
}
