// A plugin in plain Go whose functions misbehave as their names say.
package main

import (
	"encoding/json"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unsafe"
)

var (
	area  [6]uint32
	held  [][]byte
	calls int
	sink  [][]byte
	zero  float64
)

//go:wasmexport cabi_realloc
func realloc(_, _, _, size uint32) unsafe.Pointer {
	held = append(held, make([]byte, size+1))
	return unsafe.Pointer(&held[len(held)-1][0])
}

//go:wasmexport cabi_post_orion:plugin/functions@1.0.0#invoke
func postReturn(uint32) { held = nil }

func put(at int, text string) {
	held = append(held, append([]byte(text), 0))
	area[at], area[at+1] = uint32(uintptr(unsafe.Pointer(&held[len(held)-1][0]))), uint32(len(text))
}

func refuse(class uint32, code, message string) {
	area[0], area[3] = 0xabcdef01, 0xabcdef00|class
	put(1, code)
	put(4, message)
}

//go:wasmexport orion:plugin/functions@1.0.0#invoke
func invoke(function, input string) unsafe.Pointer {
	area[0] = 0xabcdef00 // the padding is garbage
	put(1, input)
	n, _ := strconv.Atoi(input)
	switch function {
	case "echo":
	case "count":
		calls++
		put(1, strconv.Itoa(calls))
	case "print":
		fmt.Println("nobody hears this", time.Now())
	case "nan":
		put(1, fmt.Sprintf(`"%x"`, math.Float64bits(zero/zero)))
	case "work":
		put(1, work(n))
	case "loop":
		for {
		}
	case "allocate":
		for range n {
			sink = append(sink, make([]byte, 1<<20))
		}
	case "panic":
		panic("on purpose")
	case "prose":
		put(1, "not JSON")
	case "latin1":
		put(1, "\"caf\xe9\"")
	case "long":
		put(1, `"`+strings.Repeat("x", n-2)+`"`)
	case "wild":
		area[1] = 0xfffffff0
	case "tag":
		area[0] = 2
	case "misaligned":
		return unsafe.Add(unsafe.Pointer(&area), 1)
	case "fault":
		refuse(1, "BROKEN", "my fault")
	case "code":
		refuse(0, "lower", "")
	case "rant":
		refuse(0, "RANT", "a\n\x1b"+strings.Repeat("é", 600))
	default:
		refuse(0, "UNKNOWN_FUNCTION", function)
	}
	return unsafe.Pointer(&area)
}

// work exercises what Go's runtime does by unwinding and resuming: growing the
// stack, collecting garbage, switching goroutines, panicking and recovering.
func work(seed int) string {
	state := uint64(seed)
	next := func(n int) int {
		state = state*6364136223846793005 + 1442695040888963407
		return int(state>>33) % n
	}
	var log []any
	for range 12 {
		switch next(6) {
		case 0:
			log = append(log, descend(next(3000), next(50) == 0))
		case 1:
			log = append(log, churn(next(200), next))
		case 2:
			log = append(log, relay(1+next(5), next(40)))
		case 3:
			log = append(log, recovered(next(8), next(4)))
		case 4:
			list := make([]float64, next(200))
			for i := range list {
				list[i] = math.Sqrt(float64(next(1000)))
			}
			slices.Sort(list)
			log = append(log, fmt.Sprintf("%.3f", list[:len(list)/20]))
		case 5:
			log = append(log, tangle(next(100)))
		}
	}
	text, _ := json.Marshal(log)
	return string(text)
}

func descend(depth int, collect bool) (sum int) {
	var frame [8]int
	if depth == 0 {
		if collect {
			runtime.GC()
		}
		return 1
	}
	for i := range frame {
		if frame[i] = depth * i; i == depth%len(frame) {
			sum += descend(depth-1, collect)
		}
	}
	return sum + frame[depth%len(frame)]
}

func churn(rounds int, next func(int) int) (sum int) {
	live := map[int][]*int{}
	for i := range rounds {
		for j := range next(10) {
			block := make([]*int, 1+next(4000))
			block[0] = new(i * j)
			live[next(16)] = block
		}
	}
	for key, block := range live {
		sum += key * *block[0]
	}
	return sum
}

func relay(workers, items int) (sum int) {
	channel := make(chan int)
	var group sync.WaitGroup
	for w := range workers {
		group.Go(func() {
			for i := range items {
				for j := range i % 3 {
					channel <- w*i + j
					runtime.Gosched()
				}
			}
		})
	}
	go func() { group.Wait(); close(channel) }()
	for value := range channel {
		sum += value
	}
	return sum
}

func recovered(index, divisor int) (text string) {
	for i := range 3 {
		defer func() { text += fmt.Sprint(i, recover()) }()
	}
	var missing *[4]int
	if index == 7 {
		return fmt.Sprint(missing[1])
	}
	return fmt.Sprint(make([]int, 5)[index] + 12/divisor)
}

// tangle has a loop with two ways in.
func tangle(n int) (steps int) {
	if n%2 == 0 {
		goto even
	}
odd:
	steps += len(strconv.Itoa(n))
	n--
even:
	if steps++; n > 0 {
		n -= 3
		goto odd
	}
	return steps
}

func main() {}
