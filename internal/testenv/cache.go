package testenv

import (
	"os"
	"path/filepath"

	"github.com/rung-ladder/rung/internal/fetch"
)

// CacheDir keeps compiled code and fetched files from one test, and one run, to the next.
func CacheDir() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "rung-tests")
}

// Fetcher gets pinned files as a user of this machine would.
func Fetcher() *fetch.Fetcher {
	return fetch.New(fetch.Options{Dir: CacheDir(), Environ: os.Environ()})
}
