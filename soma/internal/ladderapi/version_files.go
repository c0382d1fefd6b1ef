package ladderapi

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"
	"github.com/klauspost/compress/zip"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/admission"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// downloadable is [Routes.namedVersion] for a caller who wants its files. Their
// names are kept as close as their bytes, since they tell how an entry works.
func (r *Routes) downloadable(ctx context.Context, id string) (client.Version, error) {
	v, err := r.namedVersion(ctx, id)
	switch {
	case err != nil:
		return v, err
	case v.FilesDeleted:
		return v, admission.ErrFilesDropped()
	case !v.Downloadable:
		return v, refusal.Forbidden.New("forbidden", "an entry's files are its owner's, unless its season publishes them at the close")
	}
	return v, nil
}

func (r *Routes) findVersion(ctx context.Context, in *client.Digests) (client.Version, error) {
	digests := entry.Digests(*in)
	ids, err := r.db.VersionsWithDigests(ctx, admission.Fingerprint(digests), digests, auth.From(ctx).Owners())
	if err != nil {
		return client.Version{}, err
	}
	versions, err := r.versions(ctx, ids)
	return only(slices.DeleteFunc(versions, func(v client.Version) bool { return !v.Downloadable }), err, "version")
}

func (r *Routes) listFiles(ctx context.Context, v client.Version, _ *web.ByID) (client.FileList, error) {
	rows, err := r.db.VersionFiles(ctx, uuid.MustParse(v.VersionID))
	list, names := client.FileList{Kind: v.Kind, Files: []client.VersionFile{}}, fileset.Set{}
	for _, row := range rows {
		list.Files, names[row.Name] = append(list.Files, client.VersionFile{Name: row.Name, SizeBytes: row.SizeBytes, Digest: row.Digest}), nil
	}
	list.Main = entry.Entry{Kind: v.Kind, Files: names}.Main()
	return list, err
}

// getVersionFile never gives a type that a browser would show or run, whatever the file's name.
func (r *Routes) getVersionFile(ctx context.Context, v client.Version, in *struct {
	web.ByID
	Name string `path:"name" maxLength:"255" doc:"Its path in the entry."`
}) (*storedFile, error) {
	digest, err := r.db.VersionFile(ctx, uuid.MustParse(v.VersionID), store.Text(in.Name))
	if err != nil {
		return nil, store.OrUnknown(err, "file")
	}
	return r.download(ctx, digest, "application/octet-stream", path.Base(in.Name))
}

type zipFile struct {
	Type        string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        func(huma.Context)
}

func (r *Routes) getZip(ctx context.Context, v client.Version, in *web.ByID) (*zipFile, error) {
	list, err := r.listFiles(ctx, v, in)
	name := fmt.Sprintf("%s-%s-v%d.zip", v.Owner, cmp.Or(naming.Slug(v.Model, ""), "entry"), v.Version)
	return &zipFile{"application/zip", attachment(name), web.StreamFrom(func(w io.Writer) error {
		return r.writeZip(ctx, w, list.Files, v.SubmittedAt)
	})}, err
}

// writeZip holds a part of one file at a time. If it fails, what it wrote has no index, and is no zip.
func (r *Routes) writeZip(ctx context.Context, w io.Writer, files []client.VersionFile, sent time.Time) error {
	archive := zip.NewWriter(w)
	for _, file := range files {
		body, err := r.seasons.Blobs.Open(ctx, file.Digest)
		if err != nil {
			return err
		}
		member, err := archive.CreateHeader(&zip.FileHeader{Name: file.Name, Method: zip.Deflate, Modified: sent.UTC()})
		if err != nil {
			return err
		}
		if _, err := io.Copy(member, body); err != nil {
			return err
		}
	}
	return archive.Close()
}
