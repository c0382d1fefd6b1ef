package engine

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// blockBytes is the unit in which memory is compared and restored.
const blockBytes = 4096

type block = [blockBytes]byte

// image is a module's initial memory, by block. One that is nil or past the end is zero.
type image []*block

var zeros block

func newImage(segments []wasm.Data) (blocks image) {
	for _, segment := range segments {
		for at, rest := int(segment.Offset), segment.Bytes; len(rest) > 0; {
			index := at / blockBytes
			blocks = append(blocks, make(image, max(0, index+1-len(blocks)))...)
			if blocks[index] == nil {
				blocks[index] = new(block)
			}
			n := copy(blocks[index][at%blockBytes:], rest)
			at, rest = at+n, rest[n:]
		}
	}
	return blocks
}

// linearMemory is address space that wazero uses as an instance's memory.
// Between instances, everything past its length is zero.
type linearMemory struct{ bytes []byte }

// restore makes the memory equal to an image. Most of it is as the last
// instance found it, and comparing is cheaper than writing: it leaves the
// caches clean, and pages that were never touched unallocated.
func (m *linearMemory) restore(initial image) {
	for index := range max(len(m.bytes)/blockBytes, len(initial)) {
		want := &zeros
		if index < len(initial) && initial[index] != nil {
			want = initial[index]
		}
		if have := m.bytes[index*blockBytes : (index+1)*blockBytes]; !bytes.Equal(have, want[:]) {
			copy(have, want[:])
		}
	}
	m.bytes = m.bytes[:len(initial)*blockBytes]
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

// release fails only for space that reserve did not give.
func (m *linearMemory) release() error { return release(m.bytes[:cap(m.bytes)]) }

// memoryPool reuses memories, since restoring pages is far cheaper than
// faulting in new ones.
type memoryPool struct {
	keepBytes int

	mu     sync.Mutex
	idle   []*linearMemory
	closed bool
}

// get returns a memory that holds initial and can grow to capacity.
func (p *memoryPool) get(initial image, capacity int) (*linearMemory, error) {
	m := p.take(capacity)
	if m == nil {
		space, err := reserve(max(capacity, 1))
		if err != nil {
			return nil, err
		}
		m = &linearMemory{space[:0]}
	}
	m.restore(initial)
	return m, nil
}

func (p *memoryPool) take(capacity int) *linearMemory {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, m := range slices.Backward(p.idle) {
		if cap(m.bytes) >= capacity {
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
		err = errors.Join(err, m.release())
	}
	p.idle, p.closed = nil, true
	return err
}
