package ladderapi

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/roster"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func versionPath(id uuid.UUID) string { return "/v1/versions/" + id.String() }

// versions describes those of ids that the caller may see, newest first. Others
// see a version once it has passed its trial, in a season that they see.
func (r *Routes) versions(ctx context.Context, ids []uuid.UUID) ([]client.Version, error) {
	rows, err := r.db.DescribeVersions(ctx, ids)
	if err != nil {
		return nil, err
	}
	seasons, err := r.seasonsByID(ctx, route.Each(rows, func(row db.DescribeVersionsRow) uuid.UUID { return row.Version.SeasonID }))
	if err != nil {
		return nil, err
	}
	ratings, err := r.ratings(ctx, ids, seasons)
	caller, versions := auth.From(ctx), []client.Version{}
	for _, row := range rows {
		v, s := row.Version, seasons[row.Version.SeasonID]
		if ownsIn(ctx, s, v.OwnerID) || caller.AdminOf(s.ID) || v.PromotedAt != nil && caller.Sees(s.ID, s.Visibility) {
			versions = append(versions, describeVersion(ctx, row, s, ratings[v.ID]))
		}
	}
	if err != nil {
		return nil, err
	}
	if err := r.explainWaits(ctx, rows, versions); err != nil {
		return nil, err
	}
	return versions, r.nameOriginals(ctx, rows, versions)
}

func (r *Routes) version(ctx context.Context, id uuid.UUID) (client.Version, error) {
	versions, err := r.versions(ctx, []uuid.UUID{id})
	return only(versions, err, "version")
}

func describeVersion(ctx context.Context, row db.DescribeVersionsRow, s season.Season, ratings []client.Rating) client.Version {
	caller, v := auth.From(ctx), row.Version
	insider := caller.Owns(v.OwnerID) || caller.AdminOf(s.ID)
	out := client.Version{
		VersionID: v.ID.String(), ModelID: v.ModelID.String(), Model: row.Model, Owner: row.Owner, OwnerName: row.OwnerName, Game: s.Game, Season: s.Slug,
		Version: v.Number, Kind: v.Kind, Status: string(v.Status), Phase: string(phase(row)), RejectReason: v.RejectCode,
		Class: v.Class, SizeBytes: v.SizeBytes, ParamCount: v.ParamCount, Work: v.Work, Ratings: append([]client.Rating{}, ratings...),
		WeightsHash: v.Digests.WeightsHash, ManifestHash: v.Digests.ManifestHash, ProgramHash: v.Digests.ProgramHash, FilesHash: v.Digests.FilesHash,
		Baseline: v.Baseline, Final: v.Chosen, Mine: caller.Owns(v.OwnerID), Note: v.Note,
		Downloadable: insider || s.ClosedAt != nil && s.Spec.Rules.Entries.PublishAfterClose,
		SubmittedAt:  v.SubmittedAt, LastPlayedAt: row.LastPlayedAt,
	}
	if v.FilesDropped {
		out.FilesDeleted, out.Downloadable = true, false
	}
	if insider {
		out.RejectDetail = v.RejectDetail
	}
	for _, class := range s.Spec.WeightClasses {
		if class.Class == v.Class {
			out.ClassMaxBytes = class.MaxBytes
		}
	}
	if v.SuccessorID != nil {
		out.Successor = v.SuccessorID.String()
	}
	if row.TrialStatus != "" {
		out.Trial = &client.Trial{MatchID: v.TrialID.String(), Status: row.TrialStatus}
		if insider {
			out.Trial.Fault = row.TrialFault
		}
	}
	if hidesStandings(ctx, s) && !insider { // When a version stops playing tells how sure its rating is.
		out.LastPlayedAt, out.Trial = nil, nil
	}
	return out
}

// phase falls back on the status, for a version that neither waits nor plays.
func phase(row db.DescribeVersionsRow) lifecycle.Phase {
	if row.Verifying {
		return lifecycle.Verifying
	}
	phases := map[lifecycle.VersionStatus]lifecycle.Phase{
		lifecycle.Testing: lifecycle.Queued, lifecycle.Verified: lifecycle.AwaitingTrial, lifecycle.Active: lifecycle.OnTheLadder,
	}
	return cmp.Or(phases[row.Version.Status], lifecycle.Phase(row.Version.Status))
}

func (r *Routes) namedVersion(ctx context.Context, text string) (client.Version, error) {
	return named(ctx, "version", text, r.versions)
}

func (r *Routes) getOwnVersion(_ context.Context, v client.Version, _ *web.ByID) (client.Version, error) {
	if !v.Mine {
		return client.Version{}, refusal.Unknown("version")
	}
	return v, nil
}

func (r *Routes) pageVersions(ctx context.Context, page client.Page, query idQuery) (client.VersionList, error) {
	versions, next, err := paged(ctx, page, uuid.Max, r.versions, query)
	return client.VersionList{Versions: versions, NextCursor: next}, err
}

func (r *Routes) listOwnVersions(ctx context.Context, page *client.Page) (client.VersionList, error) {
	return r.pageVersions(ctx, *page, func(before uuid.UUID, size int) ([]uuid.UUID, error) {
		seasons, err := r.seenSeasons(ctx)
		if err != nil {
			return nil, err
		}
		return r.db.PageOwnVersions(ctx, auth.From(ctx).Owners(), seasons, before, size)
	})
}

func (r *Routes) listSeasonVersions(ctx context.Context, in *struct {
	web.InSeason
	client.Page
}) (client.VersionList, error) {
	return r.pageVersions(ctx, in.Page, func(before uuid.UUID, size int) ([]uuid.UUID, error) {
		return r.db.PageSeasonVersions(ctx, web.SeasonID(ctx), before, size)
	})
}

// ownVersion returns the row of a version, which must be the caller's.
func (r *Routes) ownVersion(ctx context.Context, v client.Version) (db.Version, error) {
	if !v.Mine {
		return db.Version{}, refusal.Forbidden.New("forbidden", "the version is not yours")
	}
	return r.db.Version(ctx, uuid.MustParse(v.VersionID))
}

func (r *Routes) editVersion(ctx context.Context, v db.Version, change func(*season.Tx) error) (client.Version, error) {
	if err := r.seasons.Edit(ctx, auth.From(ctx).UserID, v.SeasonID, change); err != nil {
		return client.Version{}, err
	}
	return r.version(ctx, v.ID)
}

// asOwner makes a route of what only a version's owner may do to it.
func (r *Routes) asOwner(act func(context.Context, *season.Tx, uuid.UUID) error) web.Handler[web.ByID, client.Version] {
	return web.With(r.namedVersion, func(ctx context.Context, seen client.Version, _ *web.ByID) (client.Version, error) {
		v, err := r.ownVersion(ctx, seen)
		if err != nil {
			return seen, err
		}
		return r.editVersion(ctx, v, func(t *season.Tx) error { return act(ctx, t, v.ID) })
	})
}

func (r *Routes) disqualify(ctx context.Context, seen client.Version, in *idBody[client.Reason]) (client.Version, error) {
	v, err := r.db.Version(ctx, uuid.MustParse(seen.VersionID))
	if err != nil {
		return seen, err
	}
	if !auth.From(ctx).AdminOf(v.SeasonID) {
		return seen, refusal.Forbidden.New("forbidden", "only an admin of the version's season may do this")
	}
	order := client.NewDisqualification{VersionID: seen.VersionID, Reason: in.Body.Reason}
	return r.editVersion(ctx, v, func(t *season.Tx) error { return roster.Disqualify(ctx, t, order) })
}
