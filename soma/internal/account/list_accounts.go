package account

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
)

// stakesOfRows returns what stands between the caller and each row's account.
func (l *listEdit) stakesOfRows(ctx context.Context, rows []*listRow) (map[uuid.UUID]db.StakesRow, error) {
	users := route.Each(rows, func(row *listRow) uuid.UUID { return row.user.ID })
	caller, byUser := auth.From(ctx), map[uuid.UUID]db.StakesRow{}
	found, err := l.Stakes(ctx, append([]uuid.UUID{l.season}, caller.Administers...), users)
	for _, stakes := range found {
		stakes.Elsewhere = stakes.Elsewhere && !caller.Admin
		byUser[stakes.ID] = stakes
	}
	return byUser, err
}

// keepAccounts leaves each known row with its account, unless nobody has taken that
// over and it cannot serve: its login was mistyped, or another season has a claim on it.
func (l *listEdit) keepAccounts(ctx context.Context, rows []*listRow) error {
	known := slices.DeleteFunc(slices.Clone(rows), func(row *listRow) bool { return row.was == nil })
	for _, row := range known {
		row.user = db.User{ID: row.was.ID, Handle: row.was.Handle}
	}
	byUser, err := l.stakesOfRows(ctx, known)
	for _, row := range known {
		stakes := byUser[row.user.ID]
		waits := stakes.Replaceable && !stakes.Joined && !stakes.Powerful
		if waits && (stakes.Elsewhere || row.loginDiffers(row.was)) {
			row.user = db.User{}
		}
	}
	return err
}

func (l *listEdit) newAccount(row *listRow) db.CreateUserParams {
	return db.CreateUserParams{Handle: row.handle, Role: roleCompetitor, DisplayName: row.Name, InvitedTo: &l.season}
}

// freeHandles drops what is left of rows that were removed before their people joined.
func (l *listEdit) freeHandles(ctx context.Context, rows []*listRow) error {
	handles := route.Each(rows, func(row *listRow) string { return strings.ToLower(row.handle) })
	holders, err := l.Unlisted(ctx, l.season, handles)
	for i := 0; i < len(holders) && err == nil; i++ {
		err = l.dropIfUnused(ctx, holders[i])
	}
	return err
}

// takeHandle makes the account that a row asks for, if its handle is free.
// Whoever holds it already may be a stranger, so it is never given the row.
func (l *listEdit) takeHandle(ctx context.Context, row *listRow) (err error) {
	if row.user.ID != uuid.Nil {
		return nil
	}
	if row.user, err = l.createUser(ctx, l.newAccount(row)); errors.As(err, new(*refusal.Error)) {
		row.user, err = db.User{}, nil
	}
	return err
}

func (l *listEdit) takeNearHandle(ctx context.Context, row *listRow) (err error) {
	if row.user.ID != uuid.Nil {
		return nil
	}
	account := l.newAccount(row)
	if checkHandle(account.Handle) != nil {
		account.Handle = "participant"
	}
	row.user, err = l.createNear(ctx, account)
	return err
}

func (l *listEdit) saveRow(ctx context.Context, row *listRow) error {
	if row.was != nil && row.was.ID != row.user.ID {
		if err := l.moveRow(ctx, row.was.ID, row.user); err != nil {
			return err
		}
	}
	listing := db.SetListingParams{SeasonID: l.season, UserID: row.user.ID, Name: row.Name, ParticipantID: row.ID}
	// A file that we wrote has the handle that we made up, which is not the person's login.
	ours := row.was != nil && row.was.ListedHandle != "" && strings.EqualFold(row.Login, row.was.Handle)
	if row.was == nil || row.Login != "" && !ours {
		listing.ListedHandle, listing.LoginHash = row.handle, row.loginHash
	}
	return l.SetListing(ctx, listing)
}

func (l *listEdit) confirmRows(ctx context.Context, rows []*listRow) error {
	participants, err := l.ClassList(ctx, l.season)
	if err != nil {
		return err
	}
	listed := lo.KeyBy(participants, func(p db.ClassListRow) uuid.UUID { return p.ID })
	return eachRow(ctx, rows, func(ctx context.Context, row *listRow) (err error) {
		// Of two rows that ask for one handle, the teacher must say which is meant.
		if waiting := listed[row.user.ID]; waiting.Existing != "" && !row.handleIsContested {
			row.user, err = l.confirmRow(ctx, waiting)
		}
		return err
	})
}

// giveLinks makes a link for each account that awaits its person, if the caller may hold one.
func (l *listEdit) giveLinks(ctx context.Context, rows []*listRow) error {
	byUser, err := l.stakesOfRows(ctx, rows)
	if err != nil {
		return err
	}
	return eachRow(ctx, rows, func(ctx context.Context, row *listRow) error {
		if stakes := byUser[row.user.ID]; stakes.Joined || stakes.Powerful || stakes.Elsewhere {
			return nil
		}
		link, err := l.makeLink(ctx, row.user, kindInvitation, &l.season, nil)
		row.link = link.URL
		return err
	})
}

// dropIfUnused frees the handle of an account that a list made, nobody took over and no season lists.
func (t txn) dropIfUnused(ctx context.Context, user db.User) error {
	if _, err := t.LockUser(ctx, user.ID); err != nil {
		return err
	}
	if unused, err := t.IsUnused(ctx, user.ID); err != nil || !unused {
		return err
	}
	return t.EraseUser(ctx, blankHandle(user), user.ID, user.Handle)
}

// ForgetList drops the unused accounts and teams that a deleted season's list
// made. Their links stop working, and the next list can have their handles.
func ForgetList(ctx context.Context, tx pgx.Tx, season uuid.UUID) error {
	t := txn{db.New(tx), tx}
	made, err := t.MadeByList(ctx, season)
	for i := 0; i < len(made) && err == nil; i++ {
		if made[i].Role == roleTeam {
			err = t.dropTeam(ctx, made[i])
		} else {
			err = t.dropIfUnused(ctx, made[i])
		}
	}
	return err
}

func (t txn) dropTeam(ctx context.Context, team db.User) error {
	if err := t.Disband(ctx, team.ID); err != nil {
		return err
	}
	return t.EraseUser(ctx, blankHandle(team), team.ID, team.Handle)
}
