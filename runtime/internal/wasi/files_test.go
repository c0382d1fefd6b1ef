package wasi

import (
	"slices"
	"testing"

	"github.com/rung-ladder/rung/internal/fileset"
)

// The descriptors of a rig's roots, and places in its memory.
const (
	folder, library   = 3, 4
	result, text, out = 16, 100, 300
)

var furnished = Setting{
	Args: []string{"bot", "--deep"},
	Env:  []string{"A=b"},
	Roots: []Root{
		Mount("/", fileset.Set{"book": []byte("abcdef"), "tables/end": nil, "tables/a": []byte("x")}),
		Mount("/usr/lib", fileset.Set{"own": nil}),
	},
}

func furnishedRig(t *testing.T) *rig {
	r := newRig(t, 0)
	r.system = NewSystem(r, r, 0, furnished)
	return r
}

func (r *rig) open(from uint64, path string, how, rights uint64) (uint64, Errno) {
	copy(r.memory[text:], path)
	errno, _ := r.try("path_open", from, 0, text, uint64(len(path)), how, rights, 0, 0, result)
	return uint64(r.word(result)), errno
}

func TestOpening(t *testing.T) {
	const create, folderOnly, truncate = 1, 2, 8
	for _, c := range []struct {
		from        uint64
		path        string
		how, rights uint64
		want        Errno
	}{
		{folder, "book", 0, mayRead, Success},
		{folder, "./tables//../tables/end", 0, 0, Success},
		{folder, "tables/", folderOnly, 0, Success},
		{library, "own", 0, 0, Success},
		{folder, "own", 0, 0, NoEntry},
		{folder, "Book", 0, 0, NoEntry},
		{folder, "", 0, 0, NoEntry},
		{library, "../lib/own", 0, 0, NoEntry},
		{folder, "book/", 0, 0, NotFolder},
		{folder, "book", folderOnly, 0, NotFolder},
		{folder, "book", 0, mayWrite, ReadOnly},
		{folder, "book", truncate, 0, ReadOnly},
		{folder, "new", create, 0, ReadOnly},
		{Stdin, "book", 0, 0, BadFile},
		{library + 1, "book", 0, 0, BadFile},
	} {
		if _, got := furnishedRig(t).open(c.from, c.path, c.how, c.rights); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestReadingAndSeeking(t *testing.T) {
	const fromStart, fromHere, fromEnd = 0, 1, 2
	r := furnishedRig(t)
	file, _ := r.open(folder, "book", 0, 0)
	r.put(0, out, 4)
	read := func() string { return string(r.memory[out:][:r.word(result)]) }
	back := func(n int64) uint64 { return uint64(-n) }

	if fuel := r.call("fd_read", file, 0, 1, result); read() != "abcd" || fuel != 1000+64+4*2 {
		t.Errorf("read %q for %d fuel", read(), fuel)
	}
	if r.call("fd_pread", file, 0, 1, 3, result); read() != "def" {
		t.Errorf("read %q at 3", read())
	}
	if r.call("fd_tell", file, result); r.word(result) != 4 {
		t.Errorf("the offset is %d", r.word(result))
	}
	for _, c := range []struct {
		offset, origin uint64
		want           string
	}{{back(3), fromHere, "bcde"}, {back(2), fromEnd, "ef"}, {1 << 40, fromStart, ""}} {
		r.call("fd_seek", file, c.offset, c.origin, result)
		if r.call("fd_read", file, 0, 1, result); read() != c.want {
			t.Errorf("%+v: read %q", c, read())
		}
	}
	if errno, _ := r.try("fd_seek", file, back(7), fromEnd, result); errno != Invalid {
		t.Errorf("seeking before the start: %v", errno)
	}
	if r.call("fd_filestat_get", file, out); r.memory[out+16] != 4 || r.word(out+32) != 6 {
		t.Errorf("its record is %v", r.memory[out:out+64])
	}
}

func TestListingGoesOnFromAFullBuffer(t *testing.T) {
	r := furnishedRig(t)
	tables, _ := r.open(folder, "tables", 0, 0)
	var names []string
	for next := uint64(0); ; next = uint64(r.word(out)) {
		if r.call("fd_readdir", tables, out, 30, next, result); r.word(result) == 0 {
			break
		}
		names = append(names, string(r.memory[out+24:][:r.word(out+16)]))
	}
	if !slices.Equal(names, []string{".", "..", "a", "end"}) {
		t.Errorf("got %q", names)
	}
}

func TestOpenFilesAreBoundedAndTheirPlacesUsedAgain(t *testing.T) {
	r := furnishedRig(t)
	for range maxOpenFiles - len(furnished.Roots) {
		if _, errno := r.open(folder, "book", 0, 0); errno != Success {
			t.Fatal(errno)
		}
	}
	if _, errno := r.open(folder, "book", 0, 0); errno != TooManyFiles {
		t.Errorf("one too many: %v", errno)
	}
	r.call("fd_close", 9)
	if errno, _ := r.try("fd_tell", 9, result); errno != BadFile {
		t.Errorf("after closing: %v", errno)
	}
	if file, errno := r.open(folder, "book", 0, 0); file != 9 || errno != Success {
		t.Errorf("then got %d, %v", file, errno)
	}
}

func TestRootsArgumentsAndEnvironmentAreTold(t *testing.T) {
	r := furnishedRig(t)
	r.call("fd_prestat_get", library, 0)
	if r.call("fd_prestat_dir_name", library, out, 8); r.word(4) != 8 || string(r.memory[out:out+8]) != "/usr/lib" {
		t.Errorf("the root is %q, of %d bytes", r.memory[out:out+8], r.word(4))
	}
	for prefix, want := range map[string]string{"args": "bot\x00--deep\x00", "environ": "A=b\x00"} {
		r.call(prefix+"_sizes_get", 0, 4)
		count, size := int(r.word(0)), r.word(4)
		r.call(prefix+"_get", 0, out)
		if last := r.word(4 * (count - 1)); string(r.memory[out:][:size]) != want || last != out+4*uint32(count-1) {
			t.Errorf("%s: %q, of which the last is at %d", prefix, r.memory[out:][:size], last)
		}
	}
}

// Old matches depend on these answers and prices.
func TestAGuestWithNoSettingHasNoFiles(t *testing.T) {
	r := newRig(t, 0)
	for _, name := range []string{"fd_prestat_get", "fd_readdir", "path_open", "path_filestat_get", "path_unlink_file", "path_symlink", "fd_close"} {
		before := r.fuel
		if errno, _ := r.try(name, folder, 0, folder, 9, 0, 0, 0, 0, 0); errno != BadFile || before-r.fuel != 1000 {
			t.Errorf("%s: %v for %d fuel", name, errno, before-r.fuel)
		}
	}
	if fuel := r.call("args_sizes_get", 0, 4) + r.call("args_get", 8, out); fuel != 2000 || string(r.memory[out:][:r.word(4)]) != "program\x00" {
		t.Errorf("the arguments are %q, for %d fuel", r.memory[out:][:r.word(4)], fuel)
	}
}
