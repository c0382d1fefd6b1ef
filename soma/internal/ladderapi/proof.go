package ladderapi

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/web"
)

const logPage = 2000

func (r *Routes) getSeasonLog(ctx context.Context, in *struct {
	web.InSeason
	After int64 `query:"after" minimum:"0" doc:"The last place already read. A page holds 2,000 lines."`
}) (*route.JSON[client.SeasonLog], error) {
	s, err := r.thisSeason(ctx)
	if err != nil {
		return nil, err
	}
	if hidesStandings(ctx, s) {
		return nil, errHidden()
	}
	rows, err := r.db.Log(ctx, s.ID, in.After, s.LogSeq, logPage)
	return route.Reply(client.SeasonLog{Lines: each(rows, func(row db.SeasonLog) client.LogLine {
		line := client.LogLine{
			Seq: row.Seq, Kind: string(row.Kind), At: row.At,
			Versions: each(row.Versions, uuid.UUID.String), Ranks: row.Ranks, Scores: row.Scores, Numbers: row.Numbers,
		}
		if row.MatchID != nil {
			line.MatchID = row.MatchID.String()
		}
		return line
	})}, err)
}

// listRatings reads the ratings and the log's length in one snapshot, so that a running season can be audited.
func (r *Routes) listRatings(ctx context.Context, _ *web.InSeason) (*route.JSON[client.Snapshot], error) {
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
		snapshot = client.Snapshot{Seq: s.LogSeq, Matches: s.MatchesPlayed, Closed: s.ClosedAt != nil, Ratings: each(rows, func(row db.Rating) client.VersionRating {
			return client.VersionRating{
				VersionID: row.VersionID.String(), Ranked: row.Ranked, Rating: row.Rating, Mu: row.Mu, Sigma: row.Sigma, Matches: int64(row.Matches),
			}
		})}
		return err
	})
	return route.Reply(snapshot, err)
}
