package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// Home is the cache folder of the local tools.
func Home() (string, error) {
	if home := os.Getenv("RUNG_HOME"); home != "" {
		return home, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w; set RUNG_HOME to a folder for Rung's cache", err)
	}
	return filepath.Join(cache, "rung"), nil
}

// Sandbox returns a sandbox that keeps its compiled code in [Home]. If it is
// optional, a machine that is unfit fails only once a guest is loaded.
func Sandbox(optional bool) (*sandbox.Sandbox, error) {
	home, err := Home()
	if err != nil {
		return nil, err
	}
	return sandbox.New(config.Sandbox{Engine: os.Getenv("RUNG_ENGINE"), Kernel: os.Getenv("RUNG_KERNEL"), CacheDir: filepath.Join(home, "compiled"), Optional: optional})
}
