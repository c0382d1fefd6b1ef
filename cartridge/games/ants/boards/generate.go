package boards

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/cartridge/guest"
)

// A Recipe decides a board, byte for byte. The board's file keeps it under the
// key "generator".
type Recipe struct {
	// Terrain is one of [Terrains].
	Terrain string `json:"terrain"`
	// Rows is the height. It defaults to one that suits the seats.
	Rows int `json:"rows"`
	// Cols is the width, with the same default.
	Cols int `json:"cols"`
	// Seats is the number of colonies, at most 16.
	Seats int `json:"seats"`
	// Hills is the number for each seat, at most 8.
	Hills int `json:"hills"`
	// Seed decides all that the rest leaves open.
	Seed uint64 `json:"seed"`
}

const (
	leastSide = 12
	mostSeats = 16
	mostHills = 8
	// hillRoom is the least number of squares for each hill.
	hillRoom = 64
)

// Terrains lists the kinds of board that Generate makes.
func Terrains() []string { return slices.Sorted(maps.Keys(terrains)) }

// Generate returns the file of a board on which every seat has the same world.
// An empty id is made from the recipe.
func Generate(id string, recipe Recipe) ([]byte, error) {
	recipe.Terrain = strings.ToLower(recipe.Terrain)
	side := suitableSide(min(max(recipe.Seats, 1), mostSeats))
	recipe.Rows, recipe.Cols = cmp.Or(recipe.Rows, side), cmp.Or(recipe.Cols, side)
	id = cmp.Or(id, fmt.Sprintf("%s-%dp-%d", recipe.Terrain, recipe.Seats, recipe.Seed))
	if err := recipe.check(); err != nil {
		return nil, err
	}
	random := guest.Rand(recipe.Seed)
	g := &grid{rows: recipe.Rows, cols: recipe.Cols, seats: recipe.Seats, water: make([]bool, recipe.Rows*recipe.Cols)}
	if !g.chooseShift(&random) {
		return nil, fmt.Errorf("no shift of a board of %d by %d returns home in %d steps; make rows or cols a multiple of %[3]d", g.rows, g.cols, g.seats)
	}
	terrains[recipe.Terrain](g, &random)
	for range recipe.Hills {
		g.addHills(&random)
	}
	g.connect()
	g.addFood(&random)
	return g.encode(id, recipe)
}

// suitableSide is the least multiple of the seats that gives each room to grow.
func suitableSide(seats int) (side int) {
	const roomForSeat = 800
	for side*side < seats*roomForSeat {
		side += seats
	}
	return side
}

func (r Recipe) check() error {
	switch {
	case terrains[r.Terrain] == nil:
		return fmt.Errorf("there is no terrain %.40q; the terrains are %s", r.Terrain, strings.Join(Terrains(), ", "))
	case min(r.Rows, r.Cols) < leastSide || max(r.Rows, r.Cols) > mostSide:
		return fmt.Errorf("rows and cols must be from %d to %d", leastSide, mostSide)
	case r.Seats < 2 || r.Seats > mostSeats:
		return fmt.Errorf("seats must be from 2 to %d", mostSeats)
	case r.Hills < 1 || r.Hills > mostHills:
		return fmt.Errorf("hills must be from 1 to %d", mostHills)
	case r.Rows*r.Cols < r.Seats*r.Hills*hillRoom:
		return fmt.Errorf("%d hills need %d squares, and the board has %d", r.Seats*r.Hills, r.Seats*r.Hills*hillRoom, r.Rows*r.Cols)
	}
	return nil
}

// chooseShift takes one of the shifts that keep the seats farthest apart.
func (g *grid) chooseShift(random *guest.Rand) bool {
	var best []offset
	widest := 0
	for cell := range g.water {
		g.shift = offset{cell / g.cols, cell % g.cols}
		if g.seats*g.shift.down%g.rows != 0 || g.seats*g.shift.right%g.cols != 0 || g.order(g.shift) != g.seats {
			continue
		}
		gap := g.gap(0, g.orbit(0)[1:])
		if gap > widest {
			best, widest = nil, gap
		}
		if gap == widest {
			best = append(best, g.shift)
		}
	}
	if len(best) == 0 {
		return false
	}
	g.shift = best[random.Below(len(best))]
	return true
}

// gap is the squared distance from a cell to the nearest of others.
func (g *grid) gap(cell int, others []int) int {
	least := len(g.water) * len(g.water)
	for _, other := range others {
		least = min(least, g.distance2(cell, other))
	}
	return least
}

// addHills gives each seat a hill: at the roomiest of some places that are drawn
// at random, in a clearing.
func (g *grid) addHills(random *guest.Rand) {
	best, bestRoom := 0, -1
	for tries := 0; tries < 64 || bestRoom <= 0; tries++ {
		cell := random.Below(len(g.water))
		room := min(g.gap(cell, g.hills), 40*40) * (1 + g.count(cell, 2, false))
		if room > bestRoom {
			best, bestRoom = cell, room
		}
	}
	g.hills = append(g.hills, g.orbit(best)...)
	g.setDisc(best, 2, false)
}

// count is the number of squares of water, or of land, within reach each way.
func (g *grid) count(cell, reach int, water bool) (n int) {
	for down := -reach; down <= reach; down++ {
		for right := -reach; right <= reach; right++ {
			if g.water[g.moved(cell, offset{down, right})] == water {
				n++
			}
		}
	}
	return n
}

// connect floods puddles of land, and digs the shortest channels that join the
// rest to the first hill.
func (g *grid) connect() {
	const puddle = 12 // smaller than a hill's clearing
	for _, piece := range g.pieces() {
		if len(piece) <= puddle {
			for _, cell := range piece {
				g.water[cell] = true
			}
		}
	}
	for g.digChannel() {
	}
}

func (g *grid) digChannel() (dug bool) {
	queue, steps := g.walk(g.hills[0])
	from := make([]int, len(g.water))
	for i := 0; i < len(queue); i++ {
		for _, heading := range compass {
			next := g.moved(queue[i], heading)
			if steps[next] >= 0 {
				continue
			}
			if g.water[next] {
				steps[next], from[next] = 0, queue[i]
				queue = append(queue, next)
				continue
			}
			var channel []int
			for cell := queue[i]; g.water[cell]; cell = from[cell] {
				channel = append(channel, cell)
			}
			for _, cell := range channel {
				g.setDisc(cell, 0, false) // with its four neighbours
			}
			return true
		}
	}
	return false
}

// addFood puts a little food a short walk from each hill, and more at large.
func (g *grid) addFood(random *guest.Rand) {
	const (
		nearEachHill = 4
		shortWalk    = 6
		landPerFood  = 70
	)
	scatter := func(cells []int, count int) {
		for cells = slices.Clone(cells); count > 0 && len(cells) > 0; {
			i := random.Below(len(cells))
			if cell := cells[i]; g.gap(cell, g.hills) > 2 && g.gap(cell, g.food) > 2 {
				g.food = append(g.food, g.orbit(cell)...)
				count--
			}
			cells[i] = cells[len(cells)-1]
			cells = cells[:len(cells)-1]
		}
	}
	var land, steps []int
	for i := 0; i < len(g.hills); i += g.seats {
		land, steps = g.walk(g.hills[i])
		far := slices.IndexFunc(land, func(cell int) bool { return steps[cell] > shortWalk })
		scatter(land[:max(far, 0)], nearEachHill)
	}
	scatter(land, 1+len(land)/g.seats/landPerFood)
}
