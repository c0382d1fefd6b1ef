package account

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/store/db"
)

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
