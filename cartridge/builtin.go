package cartridge

import (
	"io/fs"
	"strings"
)

const archiveSuffix = ".tar.gz"

// A Builtin is a bundle that comes inside the program.
type Builtin struct {
	// Slug is the game's, known without reading its files.
	Slug string
	// Files is the bundle, for [Read].
	Files fs.FS
	// Former, if set, holds the bundles of earlier releases, whose replays must
	// still open. Each is an archive named by the hex digits of its engine's digest.
	Former fs.FS
}

// FormerEngines lists the engine digests of the game's earlier releases.
func (b Builtin) FormerEngines() (digests []string) {
	if b.Former == nil {
		return nil
	}
	names, _ := fs.Glob(b.Former, "*"+archiveSuffix) // The pattern is sound.
	for _, name := range names {
		digests = append(digests, "sha256:"+strings.TrimSuffix(name, archiveSuffix))
	}
	return digests
}

// FormerBundle returns the bundle of one of [Builtin.FormerEngines].
func (b Builtin) FormerBundle(digest string) (*Bundle, error) {
	archive, err := fs.ReadFile(b.Former, strings.TrimPrefix(digest, "sha256:")+archiveSuffix)
	if err != nil {
		return nil, err
	}
	return ReadArchive(archive)
}
