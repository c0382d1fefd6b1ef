package entry

import (
	"maps"

	"github.com/rung-ladder/rung/internal/fileset"
)

// Parts is an entry as the ladder's client holds it: see client.Files.
type Parts struct {
	Model, Manifest, Program []byte
	// Named has the files besides those three.
	Named map[string][]byte
}

// Parts returns the entry for the client.
func (e Entry) Parts() (p Parts) {
	p.Named = maps.Clone(e.Files)
	switch e.Kind {
	case KindModel:
		p.Model, p.Manifest, p.Named = e.Graph(), e.Manifest(), nil
	case KindProgram:
		p.Program = e.Wasm()
		delete(p.Named, ProgramFile)
	}
	if len(p.Named) == 0 {
		p.Named = nil
	}
	return p
}

// Entry finds the entry in the parts: with [FromFile] if there is one file, and else with [Of].
func (p Parts) Entry() (Entry, error) {
	files := fileset.Set{}
	maps.Copy(files, p.Named)
	for name, data := range (fileset.Set{GraphFile: p.Model, ManifestFile: p.Manifest, ProgramFile: p.Program}) {
		if len(data) > 0 {
			files[name] = data
		}
	}
	if names := files.Names(); len(names) == 1 {
		return FromFile(names[0], files[names[0]])
	}
	return Of(files)
}
