package ladder_test

import (
	"slices"
	"testing"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/ladder"
)

// A season is a log being folded. Its versions are numbered in the order of their submission.
type season struct {
	t        *testing.T
	book     *ladder.Ledger
	versions []uuid.UUID
}

func newSeason(t *testing.T, field int, solo bool) *season {
	s := &season{t: t, book: ladder.NewLedger(ladder.DefaultSeason().Rules.Rating, solo, nil)}
	for i := range field {
		s.versions = append(s.versions, uuid.UUID{byte(i)})
		s.fold(seasonlog.Line{Kind: seasonlog.Enter, Versions: s.versions[i:]})
	}
	return s
}

func (s *season) fold(line seasonlog.Line) {
	if _, _, err := s.book.Fold(line); err != nil {
		s.t.Fatal(err)
	}
}

func (s *season) startRound() {
	s.fold(seasonlog.Line{Kind: seasonlog.Round, Versions: s.versions, Numbers: []float64{0, 0}})
}

func (s *season) beat(winner, loser, times int, score int64) {
	for range times {
		s.fold(seasonlog.Line{
			Kind: seasonlog.Match, MatchID: new(uuid.New()),
			Versions: []uuid.UUID{s.versions[winner], s.versions[loser]}, Ranks: []int{1, 2}, Scores: []int64{score, 0},
		})
	}
}

func (s *season) want(finals, byFinals bool, order ...int) {
	s.t.Helper()
	places, gotByFinals := s.book.Final(s.versions, finals)
	var got []int
	for i, place := range places {
		got = append(got, int(place.Version[0]))
		if i > 0 && place.Strength > places[i-1].Strength {
			s.t.Errorf("place %d shows %v, and the one above it %v", i+1, place.Strength, places[i-1].Strength)
		}
	}
	if !slices.Equal(got, order) || gotByFinals != byFinals {
		s.t.Errorf("the order is %v, by finals %v; want %v, %v", got, gotByFinals, order, byFinals)
	}
}

func TestFinalsAreDecidedByTheirOwnMatches(t *testing.T) {
	s := newSeason(t, 3, false)
	s.beat(0, 1, 100, 1)
	s.beat(1, 2, 100, 1)
	s.startRound()
	s.want(true, false, 0, 1, 2) // With no match in the finals, the season stands.

	// Version 1 wins 10 of 12, and version 0 wins 7.
	s.beat(1, 0, 4, 1)
	s.beat(0, 1, 2, 1)
	s.beat(1, 2, 6, 1)
	s.beat(0, 2, 5, 1)
	s.beat(2, 0, 1, 1)
	s.want(true, true, 1, 0, 2)
	s.want(false, false, 0, 1, 2)
}

func TestEqualFinalistsArePartedByScoreAndThenBySubmission(t *testing.T) {
	s := newSeason(t, 3, false)
	s.beat(1, 0, 9, 100)
	s.startRound()
	s.beat(0, 1, 1, 5)
	s.beat(1, 2, 1, 5)
	s.beat(2, 0, 1, 6)
	s.want(true, true, 2, 0, 1)
}

func TestAVersionThatDidNotPlayComesLastAndShowsNoMore(t *testing.T) {
	s := newSeason(t, 3, false)
	s.beat(0, 1, 9, 1)
	s.startRound()
	s.beat(2, 1, 3, 1)
	s.want(true, true, 2, 1, 0)

	solo := newSeason(t, 2, true)
	solo.fold(seasonlog.Line{Kind: seasonlog.Match, MatchID: new(uuid.New()), Versions: solo.versions[1:], Ranks: []int{1}, Scores: []int64{-7}})
	solo.want(false, false, 1, 0)
}
