package ladder

import (
	"fmt"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/seasonlog"
)

// An Account is a version's live standing.
type Account struct {
	// Mu is the mean of the belief about its strength.
	Mu float64
	// Sigma is that belief's deviation.
	Sigma float64
	// Shown orders the table: mu - 3 sigma, or in a solo season the round's mean score.
	Shown float64
	// Trend is the last change of Shown.
	Trend float64
	// Matches counts its rated matches.
	Matches int
	// RoundMatches counts those since the last round began.
	RoundMatches int
}

// A Ledger folds a season's log into ratings. The server folds each line as it writes
// it, and folds them all again after a void. An audit does the same from outside.
type Ledger struct {
	// Accounts are by version. To go on from the middle of a log, first
	// fill in those that the next lines name.
	Accounts map[uuid.UUID]Account

	rules   RatingRules
	solo    bool
	voided  map[uuid.UUID]bool
	history history
}

// NewLedger returns a ledger that has folded nothing, and passes over the voided
// matches. Solo says that matches have one seat.
func NewLedger(rules RatingRules, solo bool, voided []uuid.UUID) *Ledger {
	l := &Ledger{Accounts: map[uuid.UUID]Account{}, rules: rules, solo: solo, voided: map[uuid.UUID]bool{}}
	l.history = history{index: map[uuid.UUID]int{}, roundScores: map[uuid.UUID]float64{}}
	for _, match := range voided {
		l.voided[match] = true
	}
	return l
}

// Fold applies a line, and returns the accounts that it moved, in the order of its versions.
// A voided match moves none. It fails only on a line that no server would have written.
func (l *Ledger) Fold(line seasonlog.Line) (before, after []Account, err error) {
	if err := l.check(line); err != nil {
		return nil, nil, fmt.Errorf("line %d of the log: %w", line.Seq, err)
	}
	switch {
	case line.Kind == seasonlog.Enter:
		after = l.enter(line)
	case line.Kind == seasonlog.Round:
		after = l.round(line)
		l.history.roundStart = len(l.history.results)
		clear(l.history.roundScores)
	case line.Kind == seasonlog.Match && !l.voided[*line.MatchID]:
		after = l.match(line)
		l.history.add(line)
	}
	before = make([]Account, len(after))
	for i := range after {
		before[i] = l.post(line.Versions[i], &after[i])
	}
	return before, after, nil
}

// post completes an account and keeps it. It returns the one before, which for a newcomer is the same.
func (l *Ledger) post(version uuid.UUID, account *Account) Account {
	if !l.solo {
		account.Shown = account.Mu - 3*account.Sigma // The true strength very likely exceeds this.
	}
	before, known := l.Accounts[version]
	if !known {
		before = *account
	}
	account.Trend = account.Shown - before.Shown
	l.Accounts[version] = *account
	return before
}

func (l *Ledger) check(line seasonlog.Line) error {
	seats := len(line.Versions)
	shaped := map[seasonlog.Kind]bool{
		seasonlog.Enter: seats == 1 || seats == 2,
		seasonlog.Match: seats > 0 && len(line.Ranks) == seats && len(line.Scores) == seats && line.MatchID != nil,
		seasonlog.Round: len(line.Numbers) == 2,
		seasonlog.Void:  line.MatchID != nil,
	}
	if !shaped[line.Kind] {
		return fmt.Errorf("it is not a well-formed %q line", line.Kind)
	}
	for i, version := range line.Versions {
		switch _, known := l.Accounts[version]; {
		case line.Kind == seasonlog.Enter && i == 0 && known:
			return fmt.Errorf("version %s enters twice", version)
		case !known && (line.Kind != seasonlog.Enter || i > 0):
			return fmt.Errorf("version %s has not entered", version)
		}
	}
	return nil
}

func (l *Ledger) enter(line seasonlog.Line) []Account {
	account := Account{Mu: l.rules.PriorMu, Sigma: l.rules.PriorSigma}
	if len(line.Versions) == 2 {
		old := l.Accounts[line.Versions[1]]
		account.Mu, account.Sigma = old.Mu, min(old.Sigma*l.rules.SigmaInflation, account.Sigma)
	}
	return []Account{account}
}

func (l *Ledger) accounts(line seasonlog.Line) []Account {
	return lo.Map(line.Versions, func(version uuid.UUID, _ int) Account { return l.Accounts[version] })
}

func (l *Ledger) match(line seasonlog.Line) []Account {
	accounts := l.accounts(line)
	ratings := lo.Map(accounts, func(account Account, _ int) rating { return rating{account.Mu, account.Sigma} })
	if !l.solo {
		ratings = l.rules.rate(ratings, line.Ranks)
	}
	for i := range accounts {
		a := &accounts[i]
		a.Mu, a.Sigma = ratings[i].Mu, ratings[i].Sigma
		a.Matches++
		a.RoundMatches++
		a.Shown += (float64(line.Scores[i]) - a.Shown) / float64(a.RoundMatches)
	}
	return accounts
}

func (l *Ledger) round(line seasonlog.Line) []Account {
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
