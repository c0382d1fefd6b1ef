package account

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// A listEdit is a transaction that has a season's list to itself.
//
// Each row of a list gets an account of its own, which waits for its person. An
// account that exists takes the row over in just two ways: an admin confirms it,
// or it accepts the row's link.
type listEdit struct {
	txn
	season uuid.UUID
	// moves holds the new account of each that gave up its row.
	moves map[uuid.UUID]uuid.UUID
}

// editList changes a season's list, and then makes the season's entries follow it.
func (s *Service) editList(ctx context.Context, season uuid.UUID, edit func(*listEdit) error) error {
	err := s.write(ctx, func(t txn) error {
		// The season's own lock is left free, since a long list would hold up its ratings.
		if err := t.LockName(ctx, "participants "+season.String()); err != nil {
			return err
		}
		l := &listEdit{t, season, map[uuid.UUID]uuid.UUID{}}
		if err := edit(l); err != nil {
			return err
		}
		return l.moveHistory(ctx)
	})
	if err != nil {
		return err
	}
	// The change stands, and its links must reach the caller. The clock settles the entries otherwise.
	if err := s.config.SettleLineup(ctx, season); err != nil {
		s.api.Log.WarnContext(ctx, "a season's entries do not follow its list yet", "error", err)
	}
	return nil
}

func (l *listEdit) moveHistory(ctx context.Context) error {
	if len(l.moves) == 0 {
		return nil
	}
	for from, to := range l.moves {
		if last, again := l.moves[to]; again {
			l.moves[from] = last
		}
	}
	moves, err := json.Marshal(l.moves)
	if err != nil {
		return err
	}
	return l.MoveHistory(ctx, moves, l.season)
}

// moveRow gives the place of an account that nobody has taken over to another account.
func (l *listEdit) moveRow(ctx context.Context, from uuid.UUID, to db.User) error {
	waiting, err := l.LockUser(ctx, from)
	if err != nil {
		return spentLink(err)
	}
	if stakes, err := l.stakesOf(ctx, []uuid.UUID{}, from); err != nil {
		return err
	} else if stakes.Joined {
		return refusal.Conflict.New("already_joined", "%s has joined with the link by now", waiting.Handle)
	}
	row, err := l.Listing(ctx, l.season, from)
	if err != nil {
		return spentLink(err)
	}
	if err := l.LeaveSeasonTeams(ctx, l.season, to.ID); err != nil {
		return err
	}
	if err := l.MoveRow(ctx, to.ID, from, &l.season); err != nil {
		return err
	}
	if err := l.LeaveSeasonTeams(ctx, l.season, from); err != nil {
		return err
	}
	if err := l.SetListing(ctx, db.SetListingParams{
		SeasonID: l.season, UserID: to.ID, Name: row.Name, ParticipantID: row.ParticipantID, ListedHandle: row.ListedHandle, LoginHash: row.LoginHash,
	}); err != nil {
		return err
	}
	l.moves[from] = to.ID
	return l.dropIfUnused(ctx, waiting)
}

// bind gives a waiting row to an account that has none in the season.
func (l *listEdit) bind(ctx context.Context, from uuid.UUID, to db.User, action string) error {
	switch own, err := l.Listing(ctx, l.season, to.ID); {
	case errors.Is(err, pgx.ErrNoRows):
	case err != nil:
		return err
	case own.ListedHandle != "" || own.ParticipantID != "":
		return refusal.Conflict.New("already_listed", "%s has a row of this season's list already, so this one is someone else's", to.Handle)
	}
	if err := l.moveRow(ctx, from, to); err != nil {
		return err
	}
	row, err := l.Listing(ctx, l.season, to.ID)
	if err != nil {
		return err
	}
	return web.Audit(ctx, l.tx, action, l.season, to.Handle, auditlog.Changed(nil, listing{ID: row.ParticipantID}))
}

func (l *listEdit) confirmRow(ctx context.Context, waiting db.ClassListRow) (db.User, error) {
	user, err := findPerson(ctx, l.Queries, waiting.Existing)
	if err != nil {
		return user, err
	}
	return user, l.bind(ctx, waiting.ID, user, "participant.confirm")
}

// confirm takes the handles of existing accounts, or of the rows that wait for them.
func (s *Service) confirm(ctx context.Context, in *web.SeasonBody[client.Logins]) error {
	return s.editList(ctx, web.SeasonID(ctx), func(l *listEdit) error {
		rows, err := l.ClassList(ctx, l.season)
		if err != nil {
			return err
		}
		waiting := map[string][]db.ClassListRow{}
		for _, row := range rows {
			if row.Existing != "" {
				for _, handle := range []string{strings.ToLower(row.Existing), strings.ToLower(row.Handle)} {
					waiting[handle] = append(waiting[handle], row)
				}
			}
		}
		for _, handle := range in.Body.Logins {
			switch found := waiting[strings.ToLower(strings.TrimSpace(handle))]; len(found) {
			case 0:
				return refusal.Conflict.New("nothing_to_confirm", "no row of the list waits for an account %.100q", handle)
			case 1:
				if _, err := l.confirmRow(ctx, found[0]); err != nil {
					return err
				}
			default:
				return refusal.Conflict.New("ambiguous_row", "the rows %s and %s both ask for %s; name the row that is meant", found[0].Handle, found[1].Handle, found[0].Existing)
			}
		}
		return nil
	})
}

func (s *Service) acceptLink(ctx context.Context, in *route.JSON[client.LinkToken]) (client.Link, error) {
	found, err := s.findLink(ctx, in.Body.Token)
	if err != nil {
		return client.Link{}, err
	}
	link, err := describeLink(ctx, s.q, found)
	if err != nil {
		return client.Link{}, err
	}
	if link.Season == "" {
		return client.Link{}, refusal.Conflict.New("not_a_place", "this link sets the password of %s, and holds no place in a season", link.Handle)
	}
	link.Handle = auth.From(ctx).Handle
	return link, s.editList(ctx, *found.Credential.SeasonID, func(l *listEdit) error {
		user, err := l.UserByID(ctx, auth.From(ctx).UserID)
		if err != nil {
			return err
		}
		if _, err := l.Revoke(ctx, found.Credential.ID, found.Credential.UserID, linkKinds); err != nil {
			return spentLink(err)
		}
		return l.bind(ctx, found.Credential.UserID, user, "participant.accept")
	})
}
