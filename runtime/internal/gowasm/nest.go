package gowasm

import "slices"

// item is one segment, or a loop around a strongly connected set of them.
type item struct {
	head     int   // the segment that runs first
	segments []int // all of them, ascending
	body     []item

	// entered holds where a loop can be entered other than at its head, by
	// resuming or by a jump. If anywhere, it looks at the pc, which is 0 for the head.
	entered map[int]bool
}

func (i *item) holds(segment int) bool {
	_, found := slices.BinarySearch(i.segments, segment)
	return found
}

// reachable lists the segments that can run.
func (f *function) reachable() (segments []int) {
	seen := make([]bool, len(f.segments))
	var visit func(int)
	visit = func(s int) {
		if !seen[s] {
			seen[s] = true
			segments = append(segments, s)
			for _, next := range f.segments[s].next {
				visit(next)
			}
		}
	}
	for s := range f.segments {
		if f.segments[s].resumable {
			visit(s)
		}
	}
	slices.Sort(segments)
	return segments
}

// nest orders segments so that every jump goes forward or to the head of an
// enclosing loop. Jumps to head, which the caller's loop takes, are ignored.
// entered holds the segments that are reached from outside.
func (f *function) nest(segments []int, head int, entered map[int]bool) []item {
	edges := map[int][]int{}
	for _, s := range segments {
		for _, next := range f.segments[s].next {
			if _, inside := slices.BinarySearch(segments, next); inside && next != head {
				edges[s] = append(edges[s], next)
			}
		}
	}
	groups, groupOf := components(segments, edges)

	// A loop's head is where ordinary flow first enters it.
	waits := make([]int, len(groups))
	jumpedTo := make([][]int, len(groups))
	for _, s := range segments {
		for _, next := range edges[s] {
			if g := groupOf[next]; g != groupOf[s] {
				waits[g]++
				jumpedTo[g] = append(jumpedTo[g], next)
			}
		}
	}

	// Of the groups that may come next, take the one that the compiler put first.
	var items []item
	var ready []int
	for g, group := range groups {
		if waits[g] == 0 {
			ready = append(ready, group[0])
		}
	}
	for len(ready) > 0 {
		first := slices.Min(ready)
		ready = slices.DeleteFunc(ready, func(s int) bool { return s == first })
		g := groupOf[first]
		if len(groups[g]) == 1 && !slices.Contains(edges[first], first) {
			items = append(items, item{head: first, segments: groups[g]})
		} else {
			items = append(items, f.loop(groups[g], jumpedTo[g], entered))
		}
		for _, s := range groups[g] {
			for _, next := range edges[s] {
				if h := groupOf[next]; h != g {
					if waits[h]--; waits[h] == 0 {
						ready = append(ready, groups[h][0])
					}
				}
			}
		}
	}

	// Nothing jumps forward to the head, so it can always come first.
	if at := slices.IndexFunc(items, func(i item) bool { return i.head == head }); at > 0 {
		first := items[at]
		items = slices.Insert(slices.Delete(items, at, at+1), 0, first)
	}
	return items
}

func (f *function) loop(segments, jumpedTo []int, enteredAbove map[int]bool) item {
	loop := item{head: segments[0], segments: segments, entered: map[int]bool{}}
	if len(jumpedTo) > 0 && loop.head != 0 {
		loop.head = jumpedTo[0]
	}
	for _, s := range segments {
		if s != loop.head && (enteredAbove[s] || slices.Contains(jumpedTo, s)) {
			loop.entered[s] = true
		}
	}
	loop.body = f.nest(segments, loop.head, loop.entered)
	return loop
}

// components finds the strongly connected components by Tarjan's method. Each is ascending.
func components(nodes []int, edges map[int][]int) (groups [][]int, groupOf map[int]int) {
	groupOf = map[int]int{}
	place := map[int]int{} // on the stack, from 1
	var stack []int
	var visit func(int) int
	visit = func(node int) (lowest int) {
		stack = append(stack, node)
		place[node], lowest = len(stack), len(stack)
		for _, next := range edges[node] {
			if place[next] == 0 {
				lowest = min(lowest, visit(next))
			} else if _, done := groupOf[next]; !done {
				lowest = min(lowest, place[next])
			}
		}
		if lowest == place[node] {
			group := slices.Sorted(slices.Values(stack[lowest-1:]))
			stack = stack[:lowest-1]
			for _, member := range group {
				groupOf[member] = len(groups)
			}
			groups = append(groups, group)
		}
		return lowest
	}
	for _, node := range nodes {
		if place[node] == 0 {
			visit(node)
		}
	}
	return groups, groupOf
}
