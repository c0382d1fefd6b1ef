package ladder_test

import (
	"fmt"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/ladder"
)

func ExampleLedger() {
	book := ladder.NewLedger(ladder.DefaultSeason().Rules.Rating, false, nil)
	ada, bob := uuid.New(), uuid.New()
	for _, line := range []seasonlog.Line{
		{Kind: seasonlog.Enter, Versions: []uuid.UUID{ada}},
		{Kind: seasonlog.Enter, Versions: []uuid.UUID{bob}},
		{Kind: seasonlog.Match, MatchID: new(uuid.New()), Versions: []uuid.UUID{ada, bob}, Ranks: []int{1, 2}, Scores: []int64{3, 0}},
	} {
		if _, _, err := book.Fold(line); err != nil {
			fmt.Println(err)
		}
	}
	for _, a := range []ladder.Account{book.Accounts[ada], book.Accounts[bob]} {
		fmt.Printf("%.2f ± %.2f, shown as %.2f\n", a.Mu, a.Sigma, a.Shown)
	}
	// Output:
	// 27.64 ± 8.07, shown as 3.44
	// 22.36 ± 8.07, shown as -1.83
}
