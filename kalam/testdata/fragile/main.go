// Command fragile is a cartridge that an action can break, and whose deltas keep
// every action whole. The board's id may make it worse.
package main

import (
	"slices"
	"strings"

	"github.com/rung-ladder/rung/cartridge/guest"
)

func init() {
	guest.Register(guest.Game{
		Slug:   "fragile",
		Public: true,
		Open: func(setup guest.Setup) (guest.Match, error) {
			id, _ := setup.Board.Get("id").Text()
			return &match{board: id}, nil
		},
		Unpack: func(u *guest.Unpacker) guest.Match { return &match{u.String(), u.String()} },
	})
}

func main() {}

// A match remembers the last move that starts with "then", for a later call to fail on.
type match struct{ board, kept string }

func (m *match) Move(action guest.Value) string {
	if text, ok := action.Text(); ok || action.IsNull() {
		return text
	}
	return action.Raw()
}

func (m *match) Step(moves []string) string {
	has := func(move string) bool { return slices.Contains(moves, move) }
	silence := strings.Join(moves, "") == ""
	if has("crash") || has("oil") && has("water") || m.board == "doomed" || m.board == "needy" && silence {
		panic("the secret is 42")
	}
	for _, move := range moves {
		if strings.HasPrefix(move, "then") {
			m.kept = move
		}
	}
	for has("spin") {
		m.kept = strings.ToUpper(m.kept)
	}
	if has("swell") {
		m.kept = strings.Repeat("x", 2<<20)
	}
	if m.kept == "then finish" {
		return "resigned"
	}
	return ""
}

func (m *match) View(*guest.Writer, int) {
	if m.kept == "then observe" {
		panic("no view")
	}
}

func (m *match) Frame(*guest.Writer) {
	if m.kept == "then frame" {
		panic("no frame")
	}
}

func (m *match) Scores() []int {
	if m.kept == "then finish" {
		panic("no scores")
	}
	return []int{2, 1, 0}
}

func (m *match) Pack(p *guest.Packer) {
	p.String(m.board)
	p.String(m.kept)
}

func (m *match) Seats() int          { return 3 }
func (m *match) Board(*guest.Writer) {}
