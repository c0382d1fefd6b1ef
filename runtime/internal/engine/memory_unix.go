//go:build unix

package engine

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// reserve returns zeroed address space outside Go's heap, so that the
// collector's pace does not depend on it. A page costs nothing until it is touched.
func reserve(size int) ([]byte, error) {
	space, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("reserving %d bytes for an instance: %w", size, err)
	}
	return space, nil
}

func release(space []byte) error { return unix.Munmap(space) }
