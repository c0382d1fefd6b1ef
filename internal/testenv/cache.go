package testenv

import (
	"os"
	"path/filepath"

	"github.com/rung-ladder/rung/internal/fetch"
)

// Home is a RUNG_HOME that keeps compiled code and fetched files from one test, and one run, to the next.
func Home() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "rung-tests")
}

// CacheDir is the compiled code in [Home], so that the whole suite compiles Python once.
func CacheDir() string { return filepath.Join(Home(), "compiled") }

// Fetcher gets pinned files as a user of this machine would.
func Fetcher() *fetch.Fetcher {
	return fetch.New(fetch.Options{Dir: Home(), Environ: os.Environ()})
}
