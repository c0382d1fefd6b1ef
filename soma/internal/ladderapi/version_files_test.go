package ladderapi_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

// bomb is a small zip whose bot.py is 100 MiB of zeros.
func bomb() []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	file := must(archive.Create("bot.py"))
	for range 100 {
		must(file.Write(make([]byte, 1<<20)))
	}
	must(0, archive.Close())
	return out.Bytes()
}

// With no worker a version stays as it was sent, and an upload waits for its verdict in vain. So they go side by side.
func TestAnEntryIsTheSameInEveryForm(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{NoWorker: true}), t.Context()
	id, ada := l.Season(t, seasontest.Game, nil, client.Shipped{}), l.User(t, "ada")
	own := fileset.Set{"bot.py": []byte("\ufeffimport lib.maps\r\n"), "lib/__init__.py": {}, "lib/maps.py": {}, `données/a "b" #1?.txt`: []byte("x")}
	folder := fileset.Set{"my bot/.git/HEAD": {1}, "my bot/venv/pyvenv.cfg": {1}, "my bot/venv/lib/a.py": {1}, "__MACOSX/my bot/._bot.py": {1}}
	for name, data := range own {
		folder["my bot/"+name] = data
	}
	want := entry.Entry{Kind: entry.KindPython, Files: own}
	forms := map[string]fileset.Set{"files": own, "folder": folder, "zip": {"BOT.ZIP": must(folder.Zip())}, "tar": {"bot.tar.gz": must(folder.Archive())}}
	for form, files := range forms {
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			v := must(l.Submit(ada, id, form, client.Files{Named: files}))
			if v.Kind != entry.KindPython || v.FilesHash != want.Digests().FilesHash || v.SizeBytes != int64(want.Size()) {
				t.Fatalf("%+v", v)
			}
			list := must(ada.ListFiles(ctx, v.VersionID))
			for i, name := range own.Names() {
				if file := list.Files[i]; file.Name != name || file.SizeBytes != int64(len(own[name])) || !bytes.Equal(must(ada.VersionFile(ctx, v.VersionID, name)), own[name]) {
					t.Errorf("%s came back as %+v", name, file)
				}
			}
			if back := must(entry.Parts(must(ada.VersionFiles(ctx, v))).Entry()); back.Digests() != want.Digests() || list.Main != "bot.py" {
				t.Errorf("the zip holds %q, and the main file is %q", back.Files.Names(), list.Main)
			}
			seasontest.Refused(ada.VersionFile(ctx, v.VersionID, "lib\x00"))(t, "unknown_file")
		})
	}

	for want, files := range map[string]client.Files{
		"ENTRY_NEEDS_BUILD: rung pack":      {Named: fileset.Set{"main.cpp": []byte("int main() {}")}},
		`ENTRY_INVALID: only "notes.txt"`:   {Named: fileset.Set{"notes.txt": {1}}},
		`ENTRY_INVALID: "bot.py" is empty`:  {Named: fileset.Set{"bot.py": {}}},
		`ENTRY_INVALID: "../a.txt"`:         {Named: fileset.Set{"bot.py": {1}, "../a.txt": {1}}},
		"ENTRY_INVALID: letter case":        {Named: fileset.Set{"bot.py": {1}, "a.txt": {1}, "A.txt": {1}}},
		"ENTRY_TOO_LARGE: at most 65 MiB":   {Named: fileset.Set{"bot.zip": bomb()}},
		"invalid_request: two of the files": {Program: []byte{1}, Named: fileset.Set{entry.ProgramFile: {1}}},
	} {
		code, detail, _ := strings.Cut(want, ": ")
		seasontest.Refused(l.Submit(ada, id, "bad", files))(t, code, detail)
	}
	compiled := l.Season(t, seasontest.Game, table{"name": "Compiled", "rules": table{"entries": table{"kinds": []string{entry.KindProgram}}}}, client.Shipped{})
	seasontest.Refused(l.Submit(ada, compiled, "bad", client.Files{Named: own}))(t, "KIND_NOT_ALLOWED", "admits: program")
	if l.Count("versions") != 0 {
		t.Error("what was refused at the door became a version")
	}
}

func TestAThousandFilesAreStoredPlayedAndPublished(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{}), t.Context()
	settings := seasontest.Brief(table{"entries": table{"publish_after_close": true}})
	id, ada, bob := l.Season(t, seasontest.Game, settings, seasontest.Duel), l.User(t, "ada"), l.User(t, "bob")
	files := seasontest.Rider("N")
	files.Named = fileset.Set{"source/page.html": []byte("<script>alert(1)</script>")}
	for i := range entry.MaxFiles - 2 {
		files.Named[fmt.Sprintf("tables/%d/%d.txt", i%10, i)] = fmt.Append(nil, i%900)
	}
	v := l.Enter(ada, id, "many", files)
	distinct := len(slices.Compact(slices.Sorted(maps.Values(must(entry.Parts(files).Entry()).Listing().Files))))
	if held := l.Count("holdings"); held != distinct || l.Count("version_files WHERE version_id = $1", v.VersionID) != entry.MaxFiles {
		t.Errorf("%d files are held, want %d", held, distinct)
	}
	used := must(ada.MyStorage(ctx)).UsedBytes
	again := must(ada.Reenter(ctx, client.Reentry{VersionID: v.VersionID}))
	again = must(ada.AwaitVersion(ctx, again.VersionID, nil))
	if again.Status != "active" || again.FilesHash != v.FilesHash || must(ada.MyStorage(ctx)).UsedBytes != used {
		t.Errorf("sent again, it is %+v", again)
	}

	digests := client.Digests{ProgramHash: v.ProgramHash, FilesHash: v.FilesHash}
	seasontest.Refused(bob.FindVersion(ctx, digests))(t, "unknown_version")
	seasontest.Refused(bob.ListFiles(ctx, v.VersionID))(t, "forbidden")
	seasontest.Refused(bob.VersionFiles(ctx, v))(t, "forbidden")
	seasontest.Refused(ada.FindVersion(ctx, client.Digests{ProgramHash: v.ProgramHash}))(t, "unknown_version")

	l.Settle(id, 1)
	must(l.Admin.CloseSeason(ctx, id))
	l.AwaitClose(id)
	if got := must(l.Anonymous.VersionFiles(ctx, must(l.Anonymous.FindVersion(ctx, digests)))); !reflect.DeepEqual(got, files) {
		t.Error("the published files differ from those that were sent")
	}
	page := must(http.Get(l.URL + "/v1/versions/" + v.VersionID + "/files/source/page.html"))
	defer page.Body.Close()
	if body := must(io.ReadAll(page.Body)); !bytes.Equal(body, files.Named["source/page.html"]) || page.Header.Get("Content-Type") != "application/octet-stream" ||
		!strings.HasPrefix(page.Header.Get("Content-Disposition"), "attachment") {
		t.Errorf("an entry's page is served as %v: %s", page.Header, body)
	}
	l.AuditClean(id)
}
