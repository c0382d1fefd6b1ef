package client

import (
	"context"
	"net/http"
	"time"
)

// A NewDisqualification names one version, one whole entry or one participant.
type NewDisqualification struct {
	VersionID   string `json:"version_id,omitempty" maxLength:"100" doc:"One version. Its owner may send a new one, but cannot fall back on an older."`
	ModelID     string `json:"model_id,omitempty" maxLength:"100" doc:"An entry: every version that it has in the season, and any more."`
	Participant string `json:"participant,omitempty" maxLength:"100" doc:"The handle of a person or a team, or a team's name. A person's team plays on while it has other members."`
	Reason      string `json:"reason" minLength:"1" maxLength:"1000"`
}

// A Disqualification is one that is in force.
type Disqualification struct {
	DisqualificationID string     `json:"disqualification_id"`
	Scope              string     `json:"scope" enum:"version,entry,participant"`
	Owner              string     `json:"owner"`
	OwnerName          string     `json:"owner_name,omitempty" doc:"If the owner is a team, its name."`
	ModelID            string     `json:"model_id,omitempty"`
	Model              string     `json:"model,omitempty"`
	VersionID          string     `json:"version_id,omitempty"`
	Version            int        `json:"version,omitempty"`
	Reason             string     `json:"reason"`
	MadeAt             *time.Time `json:"made_at,omitempty"`
}

// A DisqualificationList holds all those of a season.
type DisqualificationList struct {
	Disqualifications []Disqualification `json:"disqualifications"`
}

// A Copy is an upload that unique_weights refused, since another had entered the same weights.
type Copy struct {
	Owner     string    `json:"owner" doc:"Who sent the copy."`
	OwnerName string    `json:"owner_name,omitempty" doc:"If the owner is a team, its name."`
	SentAt    time.Time `json:"sent_at" doc:"The first time."`
	Original  *Version  `json:"original,omitempty" doc:"What it matched. Absent if that is in a season which the caller cannot see."`
}

// A CopyList holds a season's latest 1,000 copies, newest first.
type CopyList struct {
	Copies []Copy `json:"copies"`
}

// AddDisqualification disqualifies a version, an entry or a participant, and returns all that are then in force.
func (c *Client) AddDisqualification(ctx context.Context, id SeasonID, order NewDisqualification) ([]Disqualification, error) {
	list, err := call[DisqualificationList](ctx, c, http.MethodPost, id.path("/disqualifications"), order)
	return list.Disqualifications, err
}

// Disqualifications lists those in force in a season.
func (c *Client) Disqualifications(ctx context.Context, id SeasonID) ([]Disqualification, error) {
	list, err := get[DisqualificationList](ctx, c, id.path("/disqualifications"))
	return list.Disqualifications, err
}

// Reinstate lifts a disqualification. The matches that it voided stay void.
func (c *Client) Reinstate(ctx context.Context, id SeasonID, disqualification string) error {
	return c.send(ctx, http.MethodDelete, id.path("/disqualifications/%s", disqualification), nil)
}

// Copies lists who sent another's weights to a season, and whose they were.
func (c *Client) Copies(ctx context.Context, id SeasonID) ([]Copy, error) {
	list, err := get[CopyList](ctx, c, id.path("/copies"))
	return list.Copies, err
}
