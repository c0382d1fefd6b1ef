package fetch

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/entry"
)

// MaxRuntimeBytes bounds a build that an admin uploads.
const MaxRuntimeBytes = 128 << 20

var runtimes = map[string]Pin{entry.KindPython: Python, entry.KindJavaScript: QuickJS}

// Runtime returns the build that a kind of entry runs on by default, and false for a kind that needs none.
func Runtime(kind string) (Pin, bool) {
	pin, ok := runtimes[kind]
	return pin, ok
}

// RuntimeKinds lists the kinds of entry that run on a runtime.
func RuntimeKinds() []string { return []string{entry.KindJavaScript, entry.KindPython} }

// KindOfBuild tells by a file's name which kind of script it would be a build for, or gives "".
func KindOfBuild(name string) string {
	for kind, pin := range runtimes {
		if strings.EqualFold(path.Ext(name), path.Ext(pin.Name())) {
			return kind
		}
	}
	return ""
}

// Runtime is [Fetcher.Get] for the build of a kind's runtime that has a digest, or with none for the default.
// Any other build is in no registry, and comes from the ladder that has it.
func (f *Fetcher) Runtime(ctx context.Context, kind, build string) ([]byte, error) {
	pin, ok := Runtime(kind)
	switch {
	case !ok:
		return nil, fmt.Errorf("entries of the kind %q have no runtime", kind)
	case build == "" || build == pin.Digest:
		return f.Get(ctx, pin)
	case !digest.Valid(build):
		return nil, fmt.Errorf("%.80q is not the digest of a runtime", build)
	}
	hash := strings.TrimPrefix(build, "sha256:")
	return f.Get(ctx, Pin{
		Title: "The build " + hash[:12] + " of " + pin.Title, Digest: build, Package: kind, Version: hash[:12],
		registry: registry{download: onlyOnItsLadder}, file: kind + "-" + hash,
	})
}

func onlyOnItsLadder(context.Context, *Fetcher, Pin) ([]byte, error) {
	return nil, errors.New("it is not the build that this release pins, so only the ladder that uses it has it")
}
