package roster

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/userfile"
)

func (r *Roster) keptPath(digest string) string {
	return filepath.Join(r.Home, "entries", strings.TrimPrefix(digest, "sha256:"))
}

// keep stores each file under its digest, and likewise the listing that a files_hash is the digest of.
func (r *Roster) keep(files entry.Entry) error {
	listing, contents := files.Listing(), map[string][]byte{}
	for name, digest := range listing.Files {
		contents[digest] = files.Files[name]
	}
	if digest := listing.Digests().FilesHash; digest != "" {
		contents[digest] = listing.Text()
	}
	for digest, data := range contents {
		if _, err := r.kept(digest); err == nil {
			continue
		}
		// A write that is cut short fails its digest, and is made again next time.
		path := r.keptPath(digest)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func (r *Roster) kept(want string) ([]byte, error) {
	if !digest.Valid(want) {
		return nil, fmt.Errorf("%.80q is not sha256: and 64 lower-case hex digits", want)
	}
	data, err := userfile.Read(r.keptPath(want), entry.MaxBytes)
	if err != nil || digest.Of(data) != want {
		return nil, fmt.Errorf("%s: %w among the baselines and the entries that have played here", want, fs.ErrNotExist)
	}
	return data, nil
}

// Find returns the files of those digests, from the game's baselines or from
// what has played here. If they are in neither, the error wraps fs.ErrNotExist.
func (r *Roster) Find(digests entry.Digests) (entry.Entry, error) {
	for _, name := range r.Game.Baselines() {
		if files, _ := r.Game.Baseline(name); files.Digests() == digests {
			return files, nil
		}
	}
	listing, err := r.listing(digests)
	if err != nil {
		return entry.Entry{}, err
	}
	files, size := entry.Entry{Kind: listing.Kind, Files: fileset.Set{}}, 0
	for name, digest := range listing.Files {
		if files.Files[name], err = r.kept(digest); err != nil {
			return entry.Entry{}, err
		}
		if size += len(files.Files[name]); size > entry.MaxBytes {
			return entry.Entry{}, fmt.Errorf("the entry has more than %d MiB", entry.MaxBytes>>20)
		}
	}
	return files, files.Files.Check()
}

func (r *Roster) listing(d entry.Digests) (entry.Listing, error) {
	switch {
	case d.FilesHash != "":
		text, err := r.kept(d.FilesHash)
		if err != nil {
			return entry.Listing{}, err
		}
		return entry.ParseListing(text)
	case d.ProgramHash != "":
		return entry.Listing{Kind: entry.KindProgram, Files: map[string]string{entry.ProgramFile: d.ProgramHash}}, nil
	case d.WeightsHash != "" && d.ManifestHash != "":
		return entry.Listing{Kind: entry.KindModel, Files: map[string]string{entry.GraphFile: d.WeightsHash, entry.ManifestFile: d.ManifestHash}}, nil
	}
	return entry.Listing{}, errors.New("an entry is named by files_hash, by program_hash, or by weights_hash and manifest_hash")
}
