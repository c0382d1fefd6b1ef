package schedule

import (
	"testing"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/internal/season"
)

func TestPairingIsNotToldHiddenRatings(t *testing.T) {
	field := []db.Rating{{VersionID: uuid.New(), Mu: 10}, {VersionID: uuid.New(), Mu: 40}}
	for visibility, told := range map[string]bool{"live": true, "hidden_until_close": false} {
		tx := &season.Tx{Season: season.Season{Spec: ladder.DefaultSeason()}}
		tx.Spec.Rules.Standings.Visibility = visibility
		contenders := poolOf(tx, demand{rules: tx.Rules()}, field, nil, nil).Contenders
		if differ := contenders[0].Account != contenders[1].Account; differ != told {
			t.Errorf("%s: pairing sees %+v", visibility, contenders)
		}
	}
}
