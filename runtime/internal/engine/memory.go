package engine

import (
	"errors"
	"runtime"
	"slices"
	"sync"
)

// linearMemory is address space that wazero uses as an instance's memory.
// Everything past its length is zero.
type linearMemory struct{ bytes []byte }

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

// memoryPool reuses memories, since clearing pages is far cheaper than
// faulting in new ones.
type memoryPool struct {
	keepBytes int

	mu     sync.Mutex
	idle   []*linearMemory
	closed bool
}

func (p *memoryPool) get(capacity int) (*linearMemory, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, m := range slices.Backward(p.idle) {
		if cap(m.bytes) >= capacity {
			p.idle = slices.Delete(p.idle, i, i+1)
			return m, nil
		}
	}
	space, err := reserve(max(capacity, 1))
	return &linearMemory{space[:0]}, err
}

func (p *memoryPool) put(m *linearMemory) {
	if len(m.bytes) <= p.keepBytes {
		clear(m.bytes)
		m.bytes = m.bytes[:0]
		if m = p.keep(m); m == nil {
			return
		}
	}
	_ = release(m.bytes[:cap(m.bytes)]) // fails only for space that reserve did not give
}

// keep adds m to the pool, and returns the memory that there is no room for, if any.
func (p *memoryPool) keep(m *linearMemory) (spare *linearMemory) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return m
	}
	if p.idle = append(p.idle, m); len(p.idle) > 2*runtime.NumCPU() {
		spare = p.idle[0]
		p.idle = slices.Delete(p.idle, 0, 1)
	}
	return spare
}

func (p *memoryPool) close() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.idle {
		err = errors.Join(err, release(m.bytes[:cap(m.bytes)]))
	}
	p.idle, p.closed = nil, true
	return err
}
