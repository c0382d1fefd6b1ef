// Each line with a comment has the fault that it names.
package main

import (
	"maps"
	dice "math/rand/v2"
	"slices"
	"time"
)

type tally map[string]int

func count[M ~map[string]int](m M) (n int) {
	for range m { // order of a map
		n++
	}
	return n
}

func main() {
	scores := tally{"a": 1e3}
	for range scores { // order of a map
	}
	_ = slices.Collect(maps.Keys(scores)) // order of a map
	_ = slices.Sorted(maps.Keys(scores))
	_ = int(float32(count(scores)) * 1.5) // floating point
	_ = time.Now                          // clock
	_ = time.Time{}.After(time.Time{})
	_ = dice.IntN(6) // seed
	_ = dice.New(dice.NewPCG(1, 2)).IntN(6)
}
