package entry

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/rung-ladder/rung/internal/fileset"
)

// carriedName opens the custom section in which a .wasm file carries the other
// files of its entry, as a .tar.gz. It is the name's length, and then the name.
const carriedName = "\x0arung.files"

const wasmHeader = "\x00asm\x01\x00\x00\x00"

// OneFile returns a program's entry as one .wasm file, which any engine can run.
// Reading that file as an entry gives the same entry again.
func (e Entry) OneFile() ([]byte, error) {
	others := maps.Clone(e.Files)
	delete(others, ProgramFile)
	if len(others) == 0 {
		return e.Wasm(), nil
	}
	archive, err := others.Archive()
	const customSection = 0
	header := binary.AppendUvarint([]byte{customSection}, uint64(len(carriedName)+len(archive)))
	return slices.Concat(e.Wasm(), header, []byte(carriedName), archive), err
}

// cutCarried splits a module whose last section carries files. What is no module is left for admission to refuse.
func cutCarried(wasm []byte) (code, archive []byte, carries bool) {
	rest, isModule := bytes.CutPrefix(wasm, []byte(wasmHeader))
	for isModule && len(rest) > 1 {
		size, width := binary.Uvarint(rest[1:])
		if width <= 0 || size > uint64(len(rest)-1-width) {
			break
		}
		body, after := rest[1+width:][:size], rest[1+width:][size:]
		if archive, named := bytes.CutPrefix(body, []byte(carriedName)); named && rest[0] == 0 && len(after) == 0 {
			return wasm[:len(wasm)-len(rest)], archive, true
		}
		rest = after
	}
	return wasm, nil, false
}

// unpackCarried returns a program's entry with the files that its code carries.
// A file that lies beside the code wins over a carried one of the same name.
func unpackCarried(e Entry) (Entry, error) {
	code, archive, carries := cutCarried(e.Wasm())
	if e.Kind != KindProgram || !carries {
		return e, nil
	}
	if _, _, again := cutCarried(code); again {
		return e, invalid("the program carries its files twice; pack its source again")
	}
	files, err := readCarried(archive)
	if err != nil {
		return e, invalid("the files that the program carries cannot be read: %v; pack its source again", err)
	}
	maps.Copy(files, e.Files)
	files[ProgramFile] = code
	return Of(files)
}

func readCarried(archive []byte) (fileset.Set, error) {
	tree, err := fileset.OpenArchive(archive)
	if err != nil {
		return nil, err
	}
	r := reader{tree: tree, top: "."}
	items, err := r.list(r.top)
	if err == nil {
		err = r.takeAll(items, nil)
	}
	if err != nil {
		return nil, err
	}
	return r.readTaken(nil)
}
