package vm

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/gofrs/flock"

	"github.com/rung-ladder/rung/internal/diskcache"
	"github.com/rung-ladder/rung/runtime/internal/engine"
	"github.com/rung-ladder/rung/runtime/internal/meter"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

const (
	// meteredShare is the part of the cache's size that metered runtimes may take beside it.
	meteredShare = 8

	lockRetry = 50 * time.Millisecond
)

// CompileOnce compiles a [Runtime], and keeps its metered form in the cache. From then on
// build is not called, and nothing is metered. key must change whenever build's result would.
//
// Processes that share a cache do the work once, and the others wait. begun, which may be nil,
// is called if there will be such a wait or work: at most once, before CompileOnce returns.
func (m *Machine) CompileOnce(ctx context.Context, key string, build func() (*wasm.Module, error), begun func()) (*Module, error) {
	ctx = engine.InParallel(ctx)
	name := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%d %q %s", meter.Version, m.options.Name, key)))
	module := m.readMetered(name)
	if module == nil {
		if begun != nil {
			begun()
		}
		defer debug.FreeOSMemory() // The compiler leaves hundreds of megabytes of garbage.
		defer m.takeTurn(ctx, name)()
		module = m.readMetered(name)
	}
	if module != nil {
		return m.compileMetered(ctx, module, Runtime)
	}
	return m.buildAndKeep(ctx, name, build)
}

func (m *Machine) buildAndKeep(ctx context.Context, name string, build func() (*wasm.Module, error)) (*Module, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	module, err := build()
	if err != nil {
		return nil, err
	}
	if err := addMeter(module, Runtime); err != nil {
		return nil, InvalidError{err}
	}
	metered := module.Encode()
	if module, err = wasm.DecodeOwn(metered); err != nil { // so that the first load compiles what later ones will
		return nil, InvalidError{err}
	}
	compiled, err := m.compileMetered(ctx, module, Runtime)
	if err == nil { // Only now, since the file tells other processes that they need not wait.
		m.writeMetered(name, metered)
	}
	return compiled, err
}

// cacheFolder makes a folder in the cache. It returns "" if there is no cache.
func (m *Machine) cacheFolder(name string) string {
	dir := filepath.Join(m.options.CacheDir, name)
	if m.options.CacheDir == "" || os.MkdirAll(dir, 0o700) != nil {
		return ""
	}
	return dir
}

// readMetered returns nil if the file is missing or damaged.
func (m *Machine) readMetered(name string) *wasm.Module {
	dir := m.cacheFolder("metered")
	if dir == "" {
		return nil
	}
	file, _ := os.ReadFile(filepath.Join(dir, name))
	end := len(file) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(file[:end]) != binary.LittleEndian.Uint32(file[end:]) {
		return nil
	}
	module, _ := wasm.DecodeOwn(file[:end])
	return module
}

// writeMetered reports nothing: a cache that takes no more fails no module, and the checksum finds half a file.
func (m *Machine) writeMetered(name string, metered []byte) {
	if dir := m.cacheFolder("metered"); dir != "" {
		_ = os.WriteFile(filepath.Join(dir, name), binary.LittleEndian.AppendUint32(metered, crc32.ChecksumIEEE(metered)), 0o600)
		diskcache.Trim(m.options.CacheBytes/meteredShare, dir)
	}
}

// takeTurn waits until no other process or goroutine that shares the cache works on name, or ctx
// ends. The lock only saves work, so where there can be none, the caller goes ahead without it.
func (m *Machine) takeTurn(ctx context.Context, name string) (done func()) {
	dir := m.cacheFolder("compiling")
	if dir == "" {
		return func() {}
	}
	lock := flock.New(filepath.Join(dir, name))
	locked, _ := lock.TryLockContext(ctx, lockRetry)
	return func() {
		if locked {
			_ = os.Remove(lock.Path())
		}
		_ = lock.Close()
	}
}
