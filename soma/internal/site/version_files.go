package site

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/pagetext"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

const (
	// A longer file is only offered for download.
	maxShownBytes, maxShownLines = 512 << 10, 20_000
	// filesBeside is how many files a version's own page names. It is fetched again every few seconds.
	filesBeside = 12
)

// filePath is the address of a version's file, among the pages or with the prefix "v1" in the API.
func filePath(prefix, version, name string) string {
	parts := append(lo.Compact([]string{prefix}), "versions", version, "files")
	return pagetext.Path(lo.ToAnySlice(append(parts, strings.Split(name, "/")...))...)
}

// mainFirst returns a version's files with the one that is run at the top.
func mainFirst(list client.FileList) []client.VersionFile {
	main, others := lo.FilterReject(list.Files, func(file client.VersionFile, _ int) bool { return file.Name == list.Main })
	return append(main, others...)
}

// addFiles adds the first of a version's files, if the caller may have them.
func addFiles(r *page.Request, version client.Version, dot data) error {
	if !version.Downloadable {
		return nil
	}
	list, err := r.API.ListFiles(r.Context(), version.VersionID)
	dot["Files"], dot["FileCount"] = lo.Slice(mainFirst(list), 0, filesBeside), len(list.Files)
	return err
}

// versionFile shows one of a version's files beside the list of them all. With no name it is the main one.
func (s *site) versionFile(r *page.Request, version client.Version) (page.Answer, error) {
	list, err := r.API.ListFiles(r.Context(), version.VersionID)
	if err != nil {
		return nil, err
	}
	files, name := mainFirst(list), r.PathValue("name")
	i := slices.IndexFunc(files, func(file client.VersionFile) bool { return name == "" || file.Name == name })
	if i < 0 {
		return nil, refusal.Unknown("file")
	}
	dot := data{"Version": version, "Files": files, "File": files[i]}
	if files[i].SizeBytes <= maxShownBytes {
		content, err := r.API.VersionFile(r.Context(), version.VersionID, files[i].Name)
		if err != nil {
			return nil, err
		}
		dot["Lines"] = linesOf(content)
	}
	return s.view("version-file", files[i].Name, dot), nil
}

// linesOf returns a text's lines as Python and editors count them, and none for what cannot be shown.
// Characters that would reorder the text around them are spelt out, so that code reads as it runs.
func linesOf(content []byte) []string {
	if len(content) == 0 || bytes.IndexByte(content, 0) >= 0 {
		return nil
	}
	text := strings.TrimPrefix(string(content), "\ufeff")
	var shown strings.Builder
	for _, c := range strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text) {
		if unicode.Is(unicode.Bidi_Control, c) {
			fmt.Fprintf(&shown, "<%U>", c)
		} else {
			shown.WriteRune(c)
		}
	}
	lines := strings.Split(strings.TrimSuffix(shown.String(), "\n"), "\n")
	if len(lines) > maxShownLines {
		return nil
	}
	return lines
}
