package store

import (
	"errors"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/refusal"
)

// OrUnknown turns "no rows" into [refusal.Unknown], and leaves any other error as it is.
func OrUnknown(err error, thing string) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return refusal.Unknown(thing)
	}
	return err
}

// ParseID reads the id of a thing. A malformed id names nothing, so it is [refusal.Unknown].
func ParseID(text, thing string) (uuid.UUID, error) {
	id, err := uuid.Parse(text)
	if err != nil {
		return id, refusal.Unknown(thing)
	}
	return id, nil
}
