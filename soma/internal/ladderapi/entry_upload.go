package ladderapi

import (
	"context"
	"maps"
	"mime/multipart"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/internal/intake"
	"github.com/rung-ladder/rung/soma/internal/season/admission"
)

const (
	// maxEntryUpload is the largest weight class, and room for the form around it.
	maxEntryUpload = 65 << 20
	// unpackedBytes bounds the memory of what has come out of archives: one that is being
	// read, and the entries that are being stored. The turn of an upload counts only what was sent.
	unpackedBytes = 2 * entry.MaxBytes
)

const entryParts = "an entry is sent as files, or as weights with manifest, or as program"

// fixedParts has the parts of a form that stand for one file, with its name in the entry.
var fixedParts = map[string]string{"weights": entry.GraphFile, "manifest": entry.ManifestFile, "program": entry.ProgramFile}

// readEntry finds the entry in an upload, and refuses a part that is neither a file of it
// nor among fields. Call free once the entry is stored.
func (r *Routes) readEntry(ctx context.Context, sent []intake.File, form *multipart.Form, fields ...string) (e admission.Entry, free func(), err error) {
	for _, name := range slices.Sorted(maps.Keys(form.Value)) {
		if !slices.Contains(fields, name) {
			return e, nil, refusal.Invalid.New("invalid_request", "unknown field %.50q; the fields are %s, and %s", name, strings.Join(fields, ", "), entryParts)
		}
	}
	files, err := byPath(sent)
	if err != nil {
		return e, nil, err
	}
	if !slices.ContainsFunc(sent, func(file intake.File) bool { return file.Field == "files" }) {
		if err := checkFixedParts(files); err != nil {
			return e, nil, err
		}
		if _, isProgram := files[entry.ProgramFile]; !isProgram {
			return streamedModel(files), func() {}, nil
		}
	}
	return r.unpack(ctx, files)
}

// byPath returns the files of a form by their names in the entry. An empty fixed part counts as absent.
func byPath(sent []intake.File) (map[string]intake.File, error) {
	files := map[string]intake.File{}
	for _, file := range sent {
		name, fixed := fixedParts[file.Field]
		switch {
		case !fixed && file.Field != "files":
			return nil, refusal.Invalid.New("invalid_request", "unknown file %.50q; %s", file.Field, entryParts)
		case !fixed:
			name = file.Path
		case file.Size() == 0:
			continue
		}
		if _, repeated := files[name]; repeated {
			return nil, refusal.Invalid.New("invalid_request", "two of the files are named %.300q; to keep files in their folders, send a .zip", name)
		}
		files[name] = file
	}
	return files, nil
}

func checkFixedParts(files map[string]intake.File) error {
	has := func(name string) bool { return files[name].SectionReader != nil }
	switch {
	case has(entry.ProgramFile) && len(files) > 1:
		return refusal.Invalid.New("invalid_request", "send weights with manifest, or program, but not both")
	case has(entry.ProgramFile):
		return nil
	case !has(entry.GraphFile):
		return refusal.Invalid.New("ARTIFACT_MISSING", "there is no entry, or its file is empty; %s", entryParts)
	case !has(entry.ManifestFile):
		return refusal.Invalid.New(inference.ManifestMissing, "there is no manifest beside the weights, or it is empty")
	}
	return nil
}

// streamedModel leaves a model's files on disk, since there is nothing to find in them.
func streamedModel(sent map[string]intake.File) admission.Entry {
	files := map[string]blobs.File{}
	for name, file := range sent {
		files[name] = blobs.File{Digest: file.Digest, SectionReader: file.SectionReader}
	}
	return admission.NewEntry(entry.KindModel, files)
}

// unpack reads the files, and finds the entry in them. One file alone may be an archive.
func (r *Routes) unpack(ctx context.Context, sent map[string]intake.File) (e admission.Entry, free func(), err error) {
	files := fileset.Set{}
	for name, file := range sent {
		if files[name], err = file.Bytes(); err != nil {
			return e, nil, err
		}
	}
	if err := r.unpacked.Acquire(ctx, entry.MaxBytes); err != nil {
		return e, nil, err
	}
	var held int64
	defer func() { r.unpacked.Release(entry.MaxBytes - held) }()
	found, err := entry.Parts{Named: files}.Entry()
	if err != nil {
		return e, nil, err
	}
	// A small archive may hold far more than the disk was asked for when it arrived.
	if err := r.web.Disk.Room(2 * int64(found.Size())); err != nil {
		return e, nil, err
	}
	held = int64(min(found.Size(), entry.MaxBytes))
	return admission.InMemory(found), func() { r.unpacked.Release(held) }, nil
}
