package discs

import "testing"

func leaves(p Position, depth int) (count int) {
	if depth == 0 {
		return 1
	}
	for square := range p.Legal().All {
		count += leaves(p.Play(square).Turned(), depth-1)
	}
	return count
}

// The number of ways to play the first moves of the standard game is well known.
func TestOpeningCounts(t *testing.T) {
	start := Position{Mine: At(3, 4) | At(4, 3), Theirs: At(3, 3) | At(4, 4)}
	for depth, want := range []int{1, 4, 12, 56, 244, 1396, 8200, 55092, 390216} {
		if got := leaves(start, depth); got != want {
			t.Errorf("after %d moves there are %d lines of play, want %d", depth, got, want)
		}
	}
}

func TestLinesEndAtEdgesAndHoles(t *testing.T) {
	for name, c := range map[string]struct {
		Position
		legal Set
	}{
		"the longest line": {Position{Mine: At(0, 0), Theirs: 0x7E}, At(0, 7)},
		"the right edge":   {Position{Mine: At(2, 6), Theirs: At(2, 7)}, 0},
		"the bottom edge":  {Position{Mine: At(6, 3), Theirs: At(7, 3)}, 0},
		"a hole":           {Position{Mine: At(2, 2), Theirs: At(2, 3), Holes: At(2, 4)}, 0},
	} {
		if got := c.Legal(); got != c.legal {
			t.Errorf("%s: the legal squares are %#x, want %#x", name, got, c.legal)
		}
	}
}
