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
	"github.com/rung-ladder/rung/internal/userfile"
)

func (r *Roster) keptPath(digest string) string {
	return filepath.Join(r.Home, "entries", strings.TrimPrefix(digest, "sha256:"))
}

func (r *Roster) keep(files entry.Files) error {
	for _, data := range [][]byte{files.Model, files.Manifest, files.Program} {
		if len(data) == 0 {
			continue
		}
		digest := digest.Of(data)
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
	if want == "" {
		return nil, nil
	}
	if !digest.Valid(want) {
		return nil, fmt.Errorf("%.80q is not sha256: and 64 lower-case hex digits", want)
	}
	data, err := userfile.Read(r.keptPath(want), MaxFileBytes)
	if err != nil || digest.Of(data) != want {
		return nil, fmt.Errorf("%s: %w among the baselines and the entries that have played here", want, fs.ErrNotExist)
	}
	return data, nil
}

// Find returns the files of those digests, from the game's baselines or from
// what has played here. If they are in neither, the error wraps fs.ErrNotExist.
func (r *Roster) Find(digests entry.Digests) (files entry.Files, err error) {
	if digests.ProgramHash == "" && (digests.WeightsHash == "" || digests.ManifestHash == "") {
		return files, errors.New("an entry is named by weights_hash and manifest_hash, or by program_hash")
	}
	for _, name := range r.Game.Baselines() {
		if files, _ := r.Game.Baseline(name); files.Digests() == digests {
			return files, nil
		}
	}
	if files.Model, err = r.kept(digests.WeightsHash); err != nil {
		return files, err
	}
	if files.Manifest, err = r.kept(digests.ManifestHash); err != nil {
		return files, err
	}
	files.Program, err = r.kept(digests.ProgramHash)
	return files, err
}
