package registry

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/diskcache"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/soma/client"
)

// keptReleaseBytes bounds the downloads in the cache folder.
const keptReleaseBytes = 1 << 30

// openRelease reads the bundle that a listing pins among a GitHub release's files.
func (r *Registry) openRelease(ctx context.Context, l listing) (*cartridge.Bundle, error) {
	archive, err := r.archiveOf(ctx, l)
	if err != nil {
		return nil, err
	}
	bundle, err := cartridge.ReadArchive(archive)
	if err == nil && bundle.Digest != l.Engine {
		return nil, fmt.Errorf("the release's component has the digest %s, not that of engine", bundle.Digest)
	}
	return bundle, err
}

func (r *Registry) archiveOf(ctx context.Context, l listing) ([]byte, error) {
	kept := r.cachePath("releases", l.Artifacts.SHA256)
	if archive, err := os.ReadFile(kept); err == nil && digest.Of(archive) == l.Artifacts.SHA256 {
		return archive, nil
	}
	address := url.URL{Scheme: "https", Host: "github.com", Path: "/" + l.Repo + "/releases/download/" + l.Release + "/" + l.Artifacts.File}
	archive, err := r.options.Download(ctx, address.String(), l.Artifacts.File)
	if err != nil {
		return nil, err
	}
	if got := digest.Of(archive); got != l.Artifacts.SHA256 {
		return nil, fmt.Errorf("%s has the digest %s, not that of artifacts.sha256", l.Artifacts.File, got)
	}
	dir, name := filepath.Split(kept)
	defer diskcache.Trim(keptReleaseBytes, dir)
	return archive, fileset.Set{name: archive}.Write(dir) // A torn file fails its digest, and is fetched again.
}

// FromLadder downloads the bundle whose component has that digest.
func FromLadder(ctx context.Context, ladder *client.Client, engine string) (*cartridge.Bundle, error) {
	archive, err := ladder.Bundle(ctx, engine)
	if err != nil {
		return nil, err
	}
	bundle, err := cartridge.ReadArchive(archive)
	if err == nil && bundle.Digest != engine {
		return nil, fmt.Errorf("the ladder sent the engine %s for %.71q", bundle.Digest, engine)
	}
	return bundle, err
}
