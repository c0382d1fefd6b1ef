package engine

import (
	"encoding/binary"
	"math/bits"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// pageTracker asks the kernel which pages a memory has copies of its own of.
// A memory is a private mapping of its image, so only those can differ from it.
// Where the kernel refuses any step, every page is compared instead.
type pageTracker struct{ pagemap *os.File }

// newPageTracker trusts the page map only after seeing it report a write, since
// an emulator may pass on one that describes other addresses.
func newPageTracker() pageTracker {
	pagemap, _ := os.Open("/proc/self/pagemap")
	t, pageBytes := pageTracker{pagemap}, os.Getpagesize()
	if probe, err := reserve(2 * pageBytes); err == nil {
		defer release(probe) //nolint:errcheck // it came from reserve
		probe[pageBytes] = 1
		if written := t.written(&linearMemory{bytes: probe}); written(pageBytes) && !written(0) {
			return t
		}
	}
	_ = t.close()
	return pageTracker{}
}

// share puts an image in a file that memories can map.
func (pageTracker) share(i *image) {
	fd, err := unix.MemfdCreate("wasm-memory", unix.MFD_CLOEXEC)
	if err != nil {
		return
	}
	file := os.NewFile(uintptr(fd), "wasm-memory")
	for index, data := range i.blocks {
		if data == nil {
			continue
		}
		if _, err := file.WriteAt(data[:], int64(index)*blockBytes); err != nil {
			file.Close()
			return
		}
	}
	i.file = file
}

func (pageTracker) mapImage(space []byte, i *image) bool {
	if i.file == nil || i.size() == 0 {
		return false
	}
	_, err := unix.MmapPtr(int(i.file.Fd()), 0, unsafe.Pointer(&space[0]), uintptr(i.size()),
		unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_FIXED)
	return err == nil
}

// The flags of an entry in the page map.
const (
	pagePresent = 1 << 63
	pageSwapped = 1 << 62
	pageOfFile  = 1 << 61
)

func (t pageTracker) written(m *linearMemory) func(offset int) bool {
	const entryBytes = 8
	pageShift := bits.TrailingZeros(uint(os.Getpagesize()))
	first := int64(uintptr(unsafe.Pointer(unsafe.SliceData(m.bytes))) >> pageShift)
	size := ((len(m.bytes)-1)>>pageShift + 1) * entryBytes
	m.pageMap = slices.Grow(m.pageMap[:0], size)
	entries := m.pageMap[:size]
	if _, err := t.pagemap.ReadAt(entries, first*entryBytes); err != nil {
		return everywhere
	}
	return func(offset int) bool {
		entry := binary.NativeEndian.Uint64(entries[(offset>>pageShift)*entryBytes:])
		return entry&pageSwapped != 0 || entry&(pagePresent|pageOfFile) == pagePresent
	}
}

func (t pageTracker) close() error {
	if t.pagemap == nil {
		return nil
	}
	return t.pagemap.Close()
}
