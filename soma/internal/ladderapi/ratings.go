package ladderapi

import (
	"context"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
)

// A rater says what a season's versions are rated. Every table, page and export has its figures from one.
type rater struct {
	season season.Season
	// soloSet is how many matches make a solo season's common set.
	soloSet int
}

func (r *Routes) rater(ctx context.Context, s season.Season) (rater, error) {
	if !s.Solo || s.ClosedAt != nil {
		return rater{season: s}, nil
	}
	boards, err := r.db.BoardsInPlay(ctx, s.ID)
	return rater{s, len(boards) * s.Spec.Rules.Pairing.SoloSeeds}, err
}

// rate takes a version's row of the final table, which is empty before the close.
func (r rater) rate(live db.Rating, frozen db.Standing) client.Rating {
	rating := client.Rating{Ladder: season.OpenLadder, Rating: live.Rating, Mu: live.Mu, Sigma: live.Sigma, Matches: int64(live.Matches)}
	switch closed := r.season.ClosedAt != nil; {
	case closed && r.season.Solo:
		rating.Rating = frozen.Strength
	case closed:
		rating.Rating, rating.Mu, rating.Sigma = frozen.Strength, frozen.Strength, frozen.Deviation
	case r.season.Solo:
		rating.Provisional = live.RoundMatches < r.soloSet
	default:
		rating.Provisional = live.Sigma > r.season.Spec.Rules.Rating.SettledSigma
	}
	if frozen.Ladder == season.OpenLadder {
		rating.Rank = frozen.Rank
	}
	return rating
}

// ratings returns the rating of each version that has one which the caller may see. After the close
// only those in the final table have one: another's last live figure is on a scale that no longer applies.
func (r *Routes) ratings(ctx context.Context, versions []uuid.UUID, seasons map[uuid.UUID]season.Season) (map[uuid.UUID][]client.Rating, error) {
	live, err := r.db.Ratings(ctx, versions)
	if err != nil {
		return nil, err
	}
	rows, err := r.db.FrozenRows(ctx, versions)
	if err != nil {
		return nil, err
	}
	frozen := map[uuid.UUID]db.Standing{}
	for _, row := range rows {
		frozen[row.VersionID] = row
	}
	raters := map[uuid.UUID]rater{}
	for id, s := range seasons {
		if raters[id], err = r.rater(ctx, s); err != nil {
			return nil, err
		}
	}
	ratings := map[uuid.UUID][]client.Rating{}
	for _, row := range live {
		s := seasons[row.SeasonID]
		if final, placed := frozen[row.VersionID]; !hidesStandings(ctx, s) && (placed || s.ClosedAt == nil) {
			ratings[row.VersionID] = []client.Rating{raters[s.ID].rate(row, final)}
		}
	}
	return ratings, nil
}
