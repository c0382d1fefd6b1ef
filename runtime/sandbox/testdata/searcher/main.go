// A program that thinks as bots do, in the way that its view names, until it has no fuel left.
package main

import (
	"bufio"
	"math"
	"math/rand/v2"
	"os"
	"slices"
)

func main() {
	in := bufio.NewScanner(os.Stdin)
	in.Scan()
	map[string]func(){"paths": paths, "sorting": sorting, "tree": tree, "map": hashMap, "table": table}[in.Text()]()
}

// paths searches a grid breadth first.
func paths() {
	const cols, cells = 124, 120 * 124
	for {
		distance := make([]int32, cells)
		for queue := []int{rand.IntN(cells)}; len(queue) > 0; queue = queue[1:] {
			for _, step := range [...]int{1, cols, cells - 1, cells - cols} {
				if next := (queue[0] + step) % cells; distance[next] == 0 {
					distance[next] = distance[queue[0]] + 1
					queue = append(queue, next)
				}
			}
		}
	}
}

func sorting() {
	for scores := make([]float64, 1<<16); ; slices.Sort(scores) {
		for i := range scores {
			scores[i] = rand.Float64()
		}
	}
}

type node struct {
	wins, visits float64
	children     []node
}

// tree is Monte Carlo tree search.
func tree() {
	for {
		root := new(node)
		for range 100_000 {
			root.visit()
		}
	}
}

func (n *node) visit() float64 {
	won := rand.Float64()
	if n.visits++; n.children == nil {
		n.children = make([]node, 4)
	} else {
		best, top := 0, -1.0
		for i, child := range n.children {
			if bound := child.wins/(child.visits+1) + math.Sqrt(2*math.Log(n.visits)/(child.visits+1)); bound > top {
				best, top = i, bound
			}
		}
		won = 1 - n.children[best].visit()
	}
	n.wins += won
	return won
}

func hashMap() {
	for seen := map[uint32]uint32{}; ; {
		seen[rand.Uint32N(1<<20)]++
	}
}

// table does nothing but probe a transposition table that fills its memory, and
// each probe waits for the last.
func table() {
	entries := make([]uint64, 48<<20/8)
	for key := uint64(1); ; {
		entry := &entries[(key>>32)*uint64(len(entries))>>32]
		key = (key^*entry)*0x9e3779b97f4a7c15 + 1
		*entry = key
	}
}
