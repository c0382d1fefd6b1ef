package boards

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/rung-ladder/rung/internal/userfile"
)

// mostPlayers is as many as a .map file has characters for.
const mostPlayers = 10

// A mapFile is a .map file of the 2011 AI Challenge. As in an ordinary game of
// that contest, its ants and food count for nothing.
type mapFile struct {
	grid
	// owners maps each hill's cell to its player.
	owners map[int]int
}

func parseMap(name string, data []byte) (*mapFile, error) {
	m := &mapFile{owners: map[int]int{}}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(userfile.Text(data)))
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		return nil, fmt.Errorf("%s: this is JSON, not a .map file; a board needs no importing", name)
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if err := m.readLine(strings.TrimSpace(line)); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	switch {
	case len(m.water) == 0:
		return nil, fmt.Errorf("%s: this is not a .map file: no line starts with m", name)
	case len(m.water) < m.rows*m.cols:
		return nil, fmt.Errorf("%s: rows is %d, but %d lines start with m", name, m.rows, len(m.water)/m.cols)
	}
	return m, nil
}

// readLine passes over comments and keywords that it does not know, as the
// contest did.
func (m *mapFile) readLine(line string) error {
	keyword, value := line, ""
	if i := strings.IndexAny(line, " \t"); i >= 0 {
		keyword, value = line[:i], strings.TrimSpace(line[i:])
	}
	size := func(into *int, least, most int) error {
		n, err := strconv.Atoi(value)
		switch {
		case err != nil || n < least || n > most:
			return fmt.Errorf("%s must be a whole number from %d to %d, not %.20q", keyword, least, most, value)
		case *into != 0 && *into != n:
			return fmt.Errorf("%s was already given as %d", keyword, *into)
		}
		*into = n
		return nil
	}
	switch keyword = strings.ToLower(keyword); keyword {
	case "rows":
		return size(&m.rows, 1, mostSide)
	case "cols":
		return size(&m.cols, 1, mostSide)
	case "players":
		return size(&m.seats, 2, mostPlayers)
	case "m":
		return m.readRow([]rune(value))
	case "score", "hive":
		if count := len(strings.Fields(value)); m.seats != 0 && count != m.seats {
			return fmt.Errorf("%s has %d numbers for %d players", keyword, count, m.seats)
		}
	}
	return nil
}

func (m *mapFile) readRow(squares []rune) error {
	switch {
	case m.rows == 0 || m.cols == 0 || m.seats == 0:
		return errors.New("rows, cols and players must all come before the first m line")
	case len(m.water) == m.rows*m.cols:
		return fmt.Errorf("rows is %d, but more lines start with m", m.rows)
	case len(squares) != m.cols:
		return fmt.Errorf("cols is %d, but this row has %d squares", m.cols, len(squares))
	}
	for col, square := range squares {
		player := 0
		switch {
		case square == '.' || square == '%' || square == '*':
		case square >= 'a' && square <= 'j':
			player = int(square - 'a')
		case square >= 'A' && square <= 'J':
			player = int(square - 'A')
			m.owners[len(m.water)] = player
		case square >= '0' && square <= '9':
			player = int(square - '0')
			m.owners[len(m.water)] = player
		default:
			return fmt.Errorf("column %d has %q, which is no square of a map", col, square)
		}
		if player >= m.seats {
			return fmt.Errorf("column %d has %q, of player %d, but the players are 0 to %d", col, square, player, m.seats-1)
		}
		m.water = append(m.water, square == '%')
	}
	return nil
}
