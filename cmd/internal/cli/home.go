package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/schollz/progressbar/v3"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/fetch"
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

// Fetcher returns a fetcher that keeps its files in [Home], if there is one. It asks
// a ladder's server before any registry, unless that URL is empty.
func Fetcher(server string) *fetch.Fetcher {
	home, _ := Home()
	return fetch.New(fetch.Options{Dir: home, Environ: os.Environ(), Server: server, Progress: func(title string, size int64) io.WriteCloser {
		return Progress(int(size), title, progressbar.OptionShowBytes(true))
	}})
}

// ReplacePrivately writes a file that only its owner can read, whole or not at all.
func ReplacePrivately(name string, write func(*os.File) error) error {
	draft, err := os.CreateTemp(filepath.Dir(name), filepath.Base(name)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(write(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), name)
}
