//go:build !linux

package engine

// pageTracker cannot tell written pages from others here, so all are compared.
type pageTracker struct{}

func newPageTracker() pageTracker { return pageTracker{} }

func (pageTracker) share(*image) {}

func (pageTracker) mapImage([]byte, *image) bool { return false }

func (pageTracker) written(*linearMemory) func(offset int) bool { return everywhere }

func (pageTracker) close() error { return nil }
