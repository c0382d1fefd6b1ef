package engine

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
	"sync"
)

// linearMemory is address space that wazero uses as an instance's memory.
// Past its length it equals its image.
type linearMemory struct {
	bytes []byte
	image *image
	// pageMap is the pageTracker's buffer.
	pageMap []byte
}

// Reallocate grows the memory in place.
func (m *linearMemory) Reallocate(size uint64) []byte {
	if size > uint64(cap(m.bytes)) {
		return nil
	}
	m.bytes = m.bytes[:size]
	return m.bytes
}

// Free does nothing: the instance gives its memory back itself.
func (*linearMemory) Free() {}

// restore makes the whole memory equal to its image. Comparing before writing
// leaves pages that were never written unallocated.
func (m *linearMemory) restore(suspect func(offset int) bool) {
	for offset := 0; offset < len(m.bytes); offset += blockBytes {
		if !suspect(offset) {
			continue
		}
		if have, want := m.bytes[offset:][:blockBytes], m.image.block(offset/blockBytes); !bytes.Equal(have, want) {
			copy(have, want)
		}
	}
	m.bytes = m.bytes[:0]
}

func everywhere(int) bool { return true }

// release fails only for space that reserve did not give.
func (m *linearMemory) release() error { return release(m.bytes[:cap(m.bytes)]) }

// memoryPool reuses memories, since restoring pages is far cheaper than
// faulting in new ones.
type memoryPool struct {
	keepBytes int
	pages     pageTracker

	mu     sync.Mutex
	idle   []*linearMemory // the longest idle first
	closed bool
}

// get returns a memory that holds initial and can grow to capacity.
func (p *memoryPool) get(initial *image, capacity int) (*linearMemory, error) {
	if m := p.take(initial, capacity); m != nil {
		m.restore(p.pages.written(m))
		return m, nil
	}
	space, err := reserve(max(capacity, 1))
	if err != nil {
		return nil, err
	}
	m := &linearMemory{bytes: space[:0], image: initial}
	if !p.pages.mapImage(space, initial) {
		m.bytes = space[:initial.size()]
		m.restore(func(offset int) bool { return initial.blocks[offset/blockBytes] != nil })
	}
	return m, nil
}

func (p *memoryPool) take(initial *image, capacity int) *linearMemory {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, m := range slices.Backward(p.idle) {
		if m.image == initial && cap(m.bytes) >= capacity {
			p.idle = slices.Delete(p.idle, i, i+1)
			return m
		}
	}
	return nil
}

func (p *memoryPool) put(m *linearMemory) {
	if spare := p.keep(m); spare != nil {
		_ = spare.release()
	}
}

// keep adds m to the pool, and returns the memory that there is no room for, if any.
func (p *memoryPool) keep(m *linearMemory) (spare *linearMemory) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || len(m.bytes) > p.keepBytes {
		return m
	}
	if p.idle = append(p.idle, m); len(p.idle) > 4*runtime.NumCPU() {
		spare = p.idle[0]
		p.idle = slices.Delete(p.idle, 0, 1)
	}
	return spare
}

func (p *memoryPool) close() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.idle {
		err = errors.Join(err, m.release())
	}
	p.idle, p.closed = nil, true
	return errors.Join(err, p.pages.close())
}
