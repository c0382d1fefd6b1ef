package field

import (
	"encoding/binary"
	"slices"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// View is a field: its parts' channels, one after another.
type View struct {
	parts                []part
	channels, rows, cols int
}

// part is some channels of a store, and the store's row and column for each of the view's.
type part struct {
	store           *store
	first, channels int
	rows, cols      []int32
}

func viewOf(s *store, rows, cols []int32) *View {
	return &View{[]part{{s, 0, s.channels, rows, cols}}, s.channels, len(rows), len(cols)}
}

func (v *View) tensors() (ts []*tensor.Tensor) {
	for _, p := range v.parts {
		ts = append(ts, p.store.data)
	}
	return ts
}

func identity(n int) []int32 {
	table := make([]int32, n)
	for i := range table {
		table[i] = int32(i)
	}
	return table
}

// through composes a table with an index map, which gives -1 for the zero at outside.
func (s *store) through(table []int32, outside, n int, index func(int) int) []int32 {
	if index == nil {
		return table
	}
	composed := make([]int32, n)
	for i := range composed {
		if from := index(i); from >= 0 {
			composed[i] = table[from]
		} else {
			composed[i], s.padded = int32(outside), true
		}
	}
	return composed
}

func (p part) mapRows(n int, index func(int) int) []int32 {
	return p.store.through(p.rows, p.store.rows, n, index)
}

func (p part) mapCols(n int, index func(int) int) []int32 {
	return p.store.through(p.cols, p.store.cols, n, index)
}

// moved is v with its cells rearranged.
func (v *View) moved(rows, cols int, row, col func(int) int) *View {
	out := &View{channels: v.channels, rows: rows, cols: cols}
	for _, p := range v.parts {
		p.rows, p.cols = p.mapRows(rows, row), p.mapCols(cols, col)
		out.parts = append(out.parts, p)
	}
	return out
}

// picked is n of v's channels.
func (v *View) picked(n int, channel func(int) int) *View {
	out, previous := &View{channels: n, rows: v.rows, cols: v.cols}, -1
	for i := range n {
		c, from := channel(i), 0
		if c < 0 || len(out.parts) == maxParts {
			return nil
		}
		for ; c >= v.parts[from].channels; from++ {
			c -= v.parts[from].channels
		}
		p := v.parts[from]
		if last := len(out.parts) - 1; from == previous && out.parts[last].first+out.parts[last].channels == p.first+c {
			out.parts[last].channels++
			continue
		}
		p.first, p.channels = p.first+c, 1
		out.parts, previous = append(out.parts, p), from
	}
	return out
}

// Remap is ops.Remap for one output.
func (p *Program) Remap(v *View, shape []int, axes []func(int) int) *View {
	if v != nil && axes[1] != nil {
		v = v.picked(shape[1], axes[1])
	}
	if v == nil || !p.afford(len(v.parts), shape[2]+shape[3]) {
		return nil
	}
	return v.moved(shape[2], shape[3], axes[2], axes[3])
}

// Join is ops.Join. Along rows or columns it takes only views of the same stores.
func (p *Program) Join(views []*View, axis int) *View {
	if slices.Contains(views, nil) {
		return nil
	}
	out := *views[0]
	out.parts = slices.Clone(out.parts)
	for _, v := range views[1:] {
		if axis == 1 {
			out.parts, out.channels = append(out.parts, v.parts...), out.channels+v.channels
		} else if !out.extend(v, axis == 2) {
			return nil
		}
		if len(out.parts) > maxParts || !p.afford(len(out.parts), out.rows+out.cols) {
			return nil
		}
	}
	return &out
}

func (v *View) extend(more *View, down bool) bool {
	if len(more.parts) != len(v.parts) {
		return false
	}
	for i, next := range more.parts {
		switch p := &v.parts[i]; {
		case p.store != next.store || p.first != next.first || p.channels != next.channels:
			return false
		case down && slices.Equal(p.cols, next.cols):
			p.rows = slices.Concat(p.rows, next.rows)
		case !down && slices.Equal(p.rows, next.rows):
			p.cols = slices.Concat(p.cols, next.cols)
		default:
			return false
		}
	}
	v.rows, v.cols = len(v.parts[0].rows), len(v.parts[0].cols)
	return true
}

// source is a store that another reads: a cell reads every pairing of a row from
// one of rows and a column from one of cols.
type source struct {
	store      *store
	rows, cols [][]int32
	// aligned says that a cell reads only the same cell of a store of the same size.
	aligned bool
}

// derive makes the store that is computed from sources, and returns its view.
// It keeps one of each set of rows that read the same, and likewise of columns,
// and rewrites the sources' tables for those that it keeps.
func (p *Program) derive(channels int, sources []source) *View {
	var rowTables, colTables []*[]int32
	for _, s := range sources {
		for i := range s.rows {
			rowTables = append(rowTables, &s.rows[i])
		}
		for i := range s.cols {
			colTables = append(colTables, &s.cols[i])
		}
	}
	cellwise := len(rowTables) == len(sources) && len(colTables) == len(sources)
	rows, cols := distinct(rowTables, cellwise), distinct(colTables, cellwise)
	for i, s := range sources {
		sources[i].aligned = cellwise && slices.Equal(s.rows[0], identity(s.store.rows)) && slices.Equal(s.cols[0], identity(s.store.cols))
	}
	s := p.newStore(channels, len(*rowTables[0]), len(*colTables[0]))
	s.sources, s.demand = sources, newDemand(s.rows, s.cols)
	p.bytes += 8 * len(s.demand.bits)
	return viewOf(s, rows, cols)
}

// distinct drops the indices at which all the tables repeat an earlier index, and
// returns where each index went. With inOrder, a wrapped margin, which comes
// first, does not put those kept out of their source's order.
func distinct(tables []*[]int32, inOrder bool) []int32 {
	places, seen := make([]int32, len(*tables[0])), map[string]int32{}
	var kept []int
	var key []byte
	for i := range places {
		key = key[:0]
		for _, table := range tables {
			key = binary.LittleEndian.AppendUint16(key, uint16((*table)[i]))
		}
		place, ok := seen[string(key)]
		if !ok {
			place = int32(len(kept))
			seen[string(key)], kept = place, append(kept, i)
		}
		places[i] = place
	}
	if inOrder && len(kept) < len(places) {
		sortPlaces(kept, places, *tables[0])
	}
	for _, table := range tables {
		short := make([]int32, len(kept))
		for place, i := range kept {
			short[place] = (*table)[i]
		}
		*table = short
	}
	return places
}

// sortPlaces puts the kept indices in the order of their entries in a table, and renumbers places to match.
func sortPlaces(kept []int, places, table []int32) {
	slices.SortStableFunc(kept, func(a, b int) int { return int(table[a] - table[b]) })
	moved := make([]int32, len(kept))
	for place, i := range kept {
		moved[places[i]] = int32(place)
	}
	for i, place := range places {
		places[i] = moved[place]
	}
}
