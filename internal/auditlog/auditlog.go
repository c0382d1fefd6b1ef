// Package auditlog records who changed what, for admins to read.
package auditlog

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/store/db"
)

// Write adds a line in the transaction of the write that it records. An action reads like
// "board.enable". The actor is [uuid.Nil] for the server itself. Season may be that too, and detail nil.
func Write(ctx context.Context, tx pgx.Tx, actor uuid.UUID, action string, season uuid.UUID, target string, detail any) error {
	if detail == nil {
		detail = struct{}{}
	}
	encoded, err := json.Marshal(detail)
	if err != nil {
		return err
	}
	return db.New(tx).Audit(ctx, db.AuditParams{
		ActorID: orNull(actor), Action: action, SeasonID: orNull(season), Target: target, Detail: encoded,
	})
}

func orNull(id uuid.UUID) *uuid.UUID {
	if id == uuid.Nil {
		return nil
	}
	return &id
}

// A Change is one value that an audited act altered. A line's detail lists
// them under the key "changes".
type Change struct {
	// Of is the id of the account that was changed, in an act that changes several.
	// It is never a handle, which must not outlive its account.
	Of string `json:"of,omitempty"`
	// Field is a path, such as "rules.entries.cooldown_s".
	Field string `json:"field"`
	// From and To are nil where there was, or is, no value.
	From any `json:"from"`
	To   any `json:"to"`
}

// Changed returns the detail of an audit line that turned one JSON object into another.
func Changed(before, after any) map[string]any {
	return map[string]any{"changes": Changes(before, after)}
}

// Changes lists the fields in which two values differ as JSON, by path. Either may be nil.
func Changes(before, after any) []Change {
	from, to := Fields(before), Fields(after)
	all := maps.Clone(from)
	maps.Copy(all, to)
	changes := []Change{}
	for _, field := range slices.Sorted(maps.Keys(all)) {
		if !reflect.DeepEqual(from[field], to[field]) {
			changes = append(changes, Change{Field: field, From: from[field], To: to[field]})
		}
	}
	return changes
}

// Fields returns the values of a JSON object by path, without its nulls and
// empty texts. A list counts as one value.
func Fields(object any) map[string]any {
	encoded, _ := json.Marshal(object) // What cannot be encoded has no fields.
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	var members map[string]any
	_ = decoder.Decode(&members) // Nor has what is no object.
	fields := map[string]any{}
	addFields(fields, "", members)
	return fields
}

func addFields(fields map[string]any, prefix string, members map[string]any) {
	for key, value := range members {
		if inner, ok := value.(map[string]any); ok {
			addFields(fields, prefix+key+".", inner)
		} else if value != nil && value != "" {
			fields[prefix+key] = value
		}
	}
}
