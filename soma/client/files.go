package client

import (
	"bytes"
	"context"
	"fmt"
	"mime/multipart"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
)

// Files are an entry. A script has only Named:
//
//	client.Files{Named: map[string][]byte{"bot.py": bot, "tables/openings.json": openings}}
type Files struct {
	// Model and Manifest are a model's model.onnx and manifest.json.
	Model    []byte
	Manifest []byte
	// Program is a program's program.wasm.
	Program []byte
	// Named has any other files, by their paths with slashes. They may be a folder as it
	// is, or one .zip or .tar.gz: the server finds the entry in them.
	Named map[string][]byte
}

// A VersionFile is one of a version's files.
type VersionFile struct {
	Name      string `json:"name" doc:"Its path in the entry, with slashes."`
	SizeBytes int64  `json:"size_bytes"`
	Digest    string `json:"digest"`
}

// A FileList says what a version is made of.
type FileList struct {
	Kind  string        `json:"kind"`
	Main  string        `json:"main" doc:"The file that is run."`
	Files []VersionFile `json:"files" doc:"In the byte order of their names."`
}

// Digests name an entry, as a seat of a replay does. Those that it lacks are empty.
type Digests struct {
	WeightsHash  string `query:"weights_hash" maxLength:"100"`
	ManifestHash string `query:"manifest_hash" maxLength:"100"`
	ProgramHash  string `query:"program_hash" maxLength:"100"`
	FilesHash    string `query:"files_hash" maxLength:"100"`
}

// FindVersion returns a version that has exactly these digests, and is [Version.Downloadable].
func (c *Client) FindVersion(ctx context.Context, digests Digests) (Version, error) {
	return get[Version](ctx, c, path("/versions/by-digests")+query(digests))
}

// ListFiles names the files of a version that is [Version.Downloadable].
func (c *Client) ListFiles(ctx context.Context, id string) (FileList, error) {
	return get[FileList](ctx, c, path("/versions/%s/files", id))
}

// VersionFile downloads one file of a version that is [Version.Downloadable].
func (c *Client) VersionFile(ctx context.Context, id, name string) ([]byte, error) {
	return c.download(ctx, path("/versions/%s/files/%s", id, name))
}

// VersionFiles downloads a version's files, if it is [Version.Downloadable].
func (c *Client) VersionFiles(ctx context.Context, version Version) (files Files, err error) {
	switch {
	case version.FilesHash != "":
		return c.zippedFiles(ctx, version)
	case version.Kind == entry.KindProgram:
		files.Program, err = c.VersionFile(ctx, version.VersionID, entry.ProgramFile)
	default:
		if files.Model, err = c.VersionFile(ctx, version.VersionID, entry.GraphFile); err == nil {
			files.Manifest, err = c.VersionFile(ctx, version.VersionID, entry.ManifestFile)
		}
	}
	return files, err
}

func (c *Client) zippedFiles(ctx context.Context, version Version) (Files, error) {
	archive, err := c.download(ctx, path("/versions/%s/files.zip", version.VersionID))
	if err != nil {
		return Files{}, err
	}
	whole, err := entry.FromFile("files.zip", archive)
	if err != nil {
		return Files{}, fmt.Errorf("the files of version %s: %w", version.VersionID, err)
	}
	return Files(whole.Parts()), nil
}

func multipartPayload(fields map[string]string, files Files) payload {
	var body bytes.Buffer // Writing to it cannot fail.
	form := multipart.NewWriter(&body)
	for name, value := range fields {
		if value != "" {
			_ = form.WriteField(name, value)
		}
	}
	attach := func(field, filename string, data []byte) {
		part, _ := form.CreateFormFile(field, filename)
		_, _ = part.Write(data)
	}
	for _, own := range []struct {
		field, filename string
		data            []byte
	}{{"weights", entry.GraphFile, files.Model}, {"manifest", entry.ManifestFile, files.Manifest}, {"program", entry.ProgramFile, files.Program}} {
		if own.data != nil {
			attach(own.field, own.filename, own.data)
		}
	}
	for _, name := range fileset.Set(files.Named).Names() {
		attach("files", name, files.Named[name])
	}
	_ = form.Close()
	return payload{form.FormDataContentType(), body.Bytes()}
}
