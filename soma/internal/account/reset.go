package account

import (
	"context"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func (t txn) stakesOf(ctx context.Context, seasons []uuid.UUID, user uuid.UUID) (db.StakesRow, error) {
	rows, err := t.Stakes(ctx, seasons, []uuid.UUID{user})
	if err != nil {
		return db.StakesRow{}, err
	}
	return rows[0], nil // Rows of users are never deleted.
}

// resettable holds the participants who have joined, and to whom the caller may give a reset link.
func (s *Service) resettable(ctx context.Context, participants []db.ClassListRow) (map[uuid.UUID]bool, error) {
	var joined []uuid.UUID
	for _, p := range participants {
		if p.Joined {
			joined = append(joined, p.ID)
		}
	}
	caller, may := auth.From(ctx), map[uuid.UUID]bool{}
	rows, err := s.q.Stakes(ctx, caller.Administers, joined)
	for _, stakes := range rows {
		may[stakes.ID] = caller.Admin || !stakes.Powerful && !stakes.Elsewhere
	}
	return may, err
}

// checkReach refuses unless those seasons hold all that an account has. Whoever
// has its link can become it, and must gain nothing that they do not administer.
func (t txn) checkReach(ctx context.Context, user db.User, seasons []uuid.UUID) error {
	stakes, err := t.stakesOf(ctx, seasons, user.ID)
	if err == nil && (stakes.Powerful || stakes.Elsewhere) {
		return refusal.Forbidden.New("account_elsewhere",
			"the account %s is also used outside this season, or its list did not make it; ask an admin of the server for the link", user.Handle)
	}
	return err
}

func (s *Service) resetLink(ctx context.Context, in *ByUser) (*route.JSON[client.Link], error) {
	var link client.Link
	err := s.write(ctx, func(t txn) error {
		user, err := findPerson(ctx, t.Queries, in.ID)
		if err != nil {
			return err
		}
		var reach []uuid.UUID
		auditedIn := uuid.Nil
		if caller := auth.From(ctx); !caller.Admin {
			if err := t.checkReach(ctx, user, caller.Administers); err != nil {
				return err
			}
			reach, auditedIn = caller.Administers, *user.InvitedTo
		}
		if err := t.RevokeAll(ctx, user.ID, linkKinds, uuid.Nil); err != nil {
			return err
		}
		if link, err = t.makeBoundLink(ctx, user, kindReset, nil, reach); err != nil {
			return err
		}
		return web.Audit(ctx, t.tx, "user.reset", auditedIn, user.Handle, nil)
	})
	return route.Reply(link, err)
}
