package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/rung-ladder/rung/internal/terms"
)

// version is what the go command stamped: a tag, or a commit and its time.
func version() string {
	stamp := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		stamp = info.Main.Version
	}
	return fmt.Sprintf("%s (semantics %d, %s, %s/%s)", stamp, terms.LatestSemantics, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
