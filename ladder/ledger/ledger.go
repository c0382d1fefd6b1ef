// Package ledger folds a season's log into ratings. The server folds each line as
// it writes it, and folds them all again after a void; an audit does the same
// from outside.
package ledger

import (
	"fmt"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/ladder"
)

// The kinds of [Line].
const (
	Enter = "enter" // Versions are the newcomer and its predecessor, if it has one
	Match = "match" // Versions, Ranks and Scores are by seat
	Round = "round" // Versions are those in play; Numbers are mu_shrink and sigma_floor
	Void  = "void"  // the match no longer counts, from its own line on
)

// A Line is one thing that moved ratings.
type Line struct {
	Seq      int64
	Kind     string
	MatchID  *uuid.UUID
	Versions []uuid.UUID
	Ranks    []int
	Scores   []int64
	Numbers  []float64
}

// An Account is a version's standing.
type Account struct {
	ladder.Rating
	// Shown orders the table: mu - 3 sigma, or in a solo season the round's mean score.
	Shown float64
	// Trend is the last change of Shown.
	Trend                 float64
	Matches, RoundMatches int
}

// An Event is what a line did to one version.
type Event struct {
	Version       uuid.UUID
	Before, After Account
}

// A Ledger holds the accounts of a season, or of those versions that the next
// lines will name.
type Ledger struct {
	Accounts map[uuid.UUID]Account
	// Voided matches are passed over. Fill it before folding a whole log.
	Voided map[uuid.UUID]bool

	params    ladder.RatingParams
	inflation float64
	solo      bool
}

// New returns an empty ledger. Solo says that matches have one seat.
func New(rules ladder.RatingRules, solo bool) *Ledger {
	return &Ledger{
		Accounts: map[uuid.UUID]Account{}, Voided: map[uuid.UUID]bool{},
		params: Params(rules), inflation: rules.SigmaInflation, solo: solo,
	}
}

// Params returns the scale that a season's rules set.
func Params(rules ladder.RatingRules) ladder.RatingParams {
	return ladder.RatingParams{PriorMu: rules.PriorMu, PriorSigma: rules.PriorSigma, Beta: rules.Beta, Tau: rules.Tau}
}

// Counts reports whether a line is a match that has not been voided.
func (l *Ledger) Counts(line Line) bool {
	return line.Kind == Match && line.MatchID != nil && !l.Voided[*line.MatchID]
}

// Fold applies a line. It fails only on one that no server would have written.
func (l *Ledger) Fold(line Line) ([]Event, error) {
	if err := l.check(line); err != nil {
		return nil, fmt.Errorf("line %d of the log: %w", line.Seq, err)
	}
	var after []Account
	switch {
	case line.Kind == Enter:
		after = l.enter(line)
	case line.Kind == Round:
		after = l.round(line)
	case l.Counts(line):
		after = l.match(line)
	}
	events := make([]Event, len(after))
	for i, account := range after {
		version := line.Versions[i]
		before, known := l.Accounts[version]
		if !l.solo {
			account.Shown = account.Rating.Shown()
		}
		if !known {
			before = account
		}
		account.Trend = account.Shown - before.Shown
		l.Accounts[version] = account
		events[i] = Event{version, before, account}
	}
	return events, nil
}

func (l *Ledger) check(line Line) error {
	seats := len(line.Versions)
	shaped := map[string]bool{
		Enter: seats == 1 || seats == 2,
		Match: seats > 0 && len(line.Ranks) == seats && len(line.Scores) == seats && line.MatchID != nil,
		Round: len(line.Numbers) == 2,
		Void:  line.MatchID != nil,
	}
	if !shaped[line.Kind] {
		return fmt.Errorf("it is not a well-formed %q line", line.Kind)
	}
	for i, version := range line.Versions {
		switch _, known := l.Accounts[version]; {
		case line.Kind == Enter && i == 0 && known:
			return fmt.Errorf("version %s enters twice", version)
		case !known && (line.Kind != Enter || i > 0):
			return fmt.Errorf("version %s has not entered", version)
		}
	}
	return nil
}

func (l *Ledger) enter(line Line) []Account {
	rating := l.params.Prior()
	if len(line.Versions) == 2 {
		old := l.Accounts[line.Versions[1]]
		rating = ladder.Rating{Mu: old.Mu, Sigma: min(old.Sigma*l.inflation, rating.Sigma)}
	}
	return []Account{{Rating: rating}}
}

func (l *Ledger) accounts(line Line) []Account {
	accounts := make([]Account, len(line.Versions))
	for i, version := range line.Versions {
		accounts[i] = l.Accounts[version]
	}
	return accounts
}

func (l *Ledger) match(line Line) []Account {
	accounts := l.accounts(line)
	ratings := make([]ladder.Rating, len(accounts))
	for i, account := range accounts {
		ratings[i] = account.Rating
	}
	if !l.solo {
		ratings = l.params.Rate(ratings, line.Ranks)
	}
	for i := range accounts {
		a := &accounts[i]
		a.Rating = ratings[i]
		a.Matches++
		a.RoundMatches++
		a.Shown += (float64(line.Scores[i]) - a.Shown) / float64(a.RoundMatches)
	}
	return accounts
}

func (l *Ledger) round(line Line) []Account {
	accounts := l.accounts(line)
	shrink, floor := line.Numbers[0], line.Numbers[1]
	mean := 0.0
	for _, account := range accounts {
		mean += account.Mu / float64(len(accounts))
	}
	for i := range accounts {
		a := &accounts[i]
		a.Mu -= shrink * (a.Mu - mean)
		a.Sigma = max(a.Sigma, floor)
		a.RoundMatches, a.Shown = 0, 0
	}
	return accounts
}
