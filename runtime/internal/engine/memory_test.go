package engine

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

func TestPooledMemoryStartsAsItsImage(t *testing.T) {
	const size = 8 * wasm.PageBytes
	for name, tracked := range map[string]bool{"with the page map": true, "comparing every page": false} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			pool := &memoryPool{keepBytes: size - 1}
			defer pool.close()
			if tracked {
				pool.pages = newPageTracker()
			}
			wants := map[*image][]byte{}
			var images []*image
			for _, offset := range []uint32{10, wasm.PageBytes - 3} {
				segment := wasm.Data{Offset: offset, Bytes: bytes.Repeat([]byte("data"), 3000)}
				i := newImage([]wasm.Data{segment})
				defer i.close()
				if tracked {
					pool.pages.share(i)
				}
				wants[i], images = make([]byte, size), append(images, i)
				copy(wants[i][offset:], segment.Bytes)
			}

			for round := range 200 {
				i := images[random.IntN(len(images))]
				m, err := pool.get(i, size)
				if err != nil {
					t.Fatal(err)
				}
				memory := m.Reallocate(uint64(2+random.IntN(7)) * wasm.PageBytes)
				if !bytes.Equal(memory, wants[i][:len(memory)]) {
					t.Fatalf("round %d starts with something left over", round)
				}
				for range 5 {
					memory[random.IntN(len(memory))]++
				}
				pool.put(m)
			}
		})
	}
}
