package kalam

import (
	"reflect"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/terms"
)

func TestAResumedRefereeKeepsCountOfTheReplaysRoom(t *testing.T) {
	match := fragileMatch("plain", 1000)
	whole := must(Open(t.Context(), fragile(), match.Terms, cartridge.Opening{Board: match.Board}))
	// The pool is nearly used up, and the first seat can pay for two bulky actions.
	near := &whole.records[0]
	near.deltaBytes, near.deltaWeight = whole.pool()-80_000, whole.pool()-80_000
	near.seats[0].bytes = whole.share(0) - 130_000
	bulky := []cartridge.Action{{JSON: []byte(`"` + strings.Repeat("x", 60_000) + `"`)}}

	mark := whole.Bookmark()
	for turn, strikes := range []int{0, 0, 0, 1, 2} {
		resumed := must(Resume(fragile(), match.Terms, mark, nil, nil))
		must(0, resumed.Step(t.Context(), bulky))
		must(0, whole.Step(t.Context(), bulky))
		if mark = resumed.Bookmark(); string(mark) != string(whole.Bookmark()) || resumed.Seat(0, 0).Strikes != strikes {
			t.Fatalf("turn %d, with %d strikes due:\nresumed %s\n  whole %s", turn, strikes, mark, whole.Bookmark())
		}
	}
}

func TestAResumedRefereeDoesNotObserveWhatItIsGiven(t *testing.T) {
	given := []cartridge.View{{ToMove: true, JSON: []byte(`{}`)}}
	// This bookmark has no wave, so the cartridge could not observe it.
	referee, err := Resume(fragile(), terms.Terms{StrikeCeiling: 3}, []byte(`{"strikes":[0]}`), given, nil)
	if err != nil {
		t.Fatal(err)
	}
	if views, err := referee.Views(t.Context()); err != nil || !reflect.DeepEqual(views, given) {
		t.Errorf("got %v, %v", views, err)
	}
}
