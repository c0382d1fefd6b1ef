package ladderapi

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/web"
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
	frozen := lo.KeyBy(rows, func(row db.Standing) uuid.UUID { return row.VersionID })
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

const logPage = 2000

func (r *Routes) getSeasonLog(ctx context.Context, s season.Season, in *struct {
	web.InSeason
	After int64 `query:"after" minimum:"0" doc:"The last place already read. A page holds 2,000 lines."`
}) (client.SeasonLog, error) {
	if hidesStandings(ctx, s) {
		return client.SeasonLog{}, errHidden()
	}
	rows, err := r.db.Log(ctx, s.ID, in.After, s.LogSeq, logPage)
	return client.SeasonLog{Lines: route.Each(rows, func(row db.SeasonLog) client.LogLine {
		line := client.LogLine{
			Seq: row.Seq, Kind: string(row.Kind), At: row.At,
			Versions: route.Each(row.Versions, uuid.UUID.String), Ranks: row.Ranks, Scores: row.Scores, Numbers: row.Numbers,
		}
		if row.MatchID != nil {
			line.MatchID = row.MatchID.String()
		}
		return line
	})}, err
}

// listRatings reads the ratings and the log's length in one snapshot, so that a running season can be audited.
func (r *Routes) listRatings(ctx context.Context, _ *web.InSeason) (client.Snapshot, error) {
	var snapshot client.Snapshot
	err := pgx.BeginTxFunc(ctx, r.web.DB, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		q := db.New(tx)
		s, err := season.Decode(q.Season(ctx, web.SeasonID(ctx)))
		if err != nil {
			return err
		}
		if hidesStandings(ctx, s) {
			return errHidden()
		}
		rows, err := q.SeasonRatings(ctx, s.ID)
		snapshot = client.Snapshot{Seq: s.LogSeq, Matches: s.MatchesPlayed, Closed: s.ClosedAt != nil, Ratings: route.Each(rows, func(row db.Rating) client.VersionRating {
			return client.VersionRating{
				VersionID: row.VersionID.String(), Ranked: row.Ranked, Rating: row.Rating, Mu: row.Mu, Sigma: row.Sigma, Matches: int64(row.Matches),
			}
		})}
		return err
	})
	return snapshot, err
}
