package vm

import (
	"errors"
	"testing"
	"time"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

func TestInstancesOfAnImageStartAlikeAndWriteApart(t *testing.T) {
	const place = 2*wasm.PageBytes + 8
	// It adds one to the number at its argument, and returns that plus a thousand for each page.
	at := wasm.Code{}.Op(wasm.LocalGet, 0)
	body := append(append(wasm.Code{}, at...), at...).Op(wasm.I32Load, 2, 0).I32(1).Op(wasm.I32Add).Op(wasm.I32Store, 2, 0)
	body = append(body, at...).Op(wasm.I32Load, 2, 0).Op(wasm.MemorySize, 0).I32(1000).Op(wasm.I32Mul).Op(wasm.I32Add)
	code := must(newMachine(t).Compile(t.Context(), runnable(body), Loosely))
	defer code.Close()

	memory := make([]byte, 3*wasm.PageBytes)
	memory[place] = 41
	image := code.WithMemory(3, wasm.Segments(memory))
	for range 3 { // The later ones reuse a memory.
		first, second := must(image.Instantiate(1<<20, 1<<20)), must(image.Instantiate(1<<20, 1<<20))
		for i, guest := range []*Instance{first, second, first} {
			guest.Allow(t.Context(), time.Time{}, 1000)
			if got, want := must(guest.Call("run", place)), uint64(3042+i/2); got != want {
				t.Errorf("call %d gave %d, want %d", i, got, want)
			}
		}
		first.Close()
		second.Close()
	}
	if _, err := image.Instantiate(2*wasm.PageBytes, 1<<20); !errors.Is(err, ErrMemory) {
		t.Errorf("an image over the limit gave %v", err)
	}

	if err := image.Close(); err != nil {
		t.Fatal(err)
	}
	bare := must(code.Instantiate(1<<20, 1<<20))
	defer bare.Close()
	bare.Allow(t.Context(), time.Time{}, 1000)
	if got := must(bare.Call("run", 8)); got != 1001 {
		t.Errorf("the code without its image gave %d", got)
	}
}
