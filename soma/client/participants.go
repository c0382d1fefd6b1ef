package client

import (
	"context"
	"net/http"
	"time"
)

// A Participant is a user whom a season admits by name.
type Participant struct {
	Handle        string     `json:"handle"`
	DisplayName   string     `json:"display_name" doc:"As the class list has it, or else as the account does."`
	ParticipantID string     `json:"participant_id,omitempty" doc:"The organiser's own, such as a student number."`
	Team          string     `json:"team,omitempty" doc:"The handle of the team that they stand with: the list's, or one that entered by itself."`
	TeamName      string     `json:"team_name,omitempty"`
	Deadline      *time.Time `json:"deadline,omitempty" doc:"An extension of their own."`
	Joined        bool       `json:"joined" doc:"Whether the account has a way to sign in yet."`
	Disqualified  bool       `json:"disqualified,omitempty" doc:"They or their team. Only the season's list says so."`
	Existing      string     `json:"existing,omitempty" doc:"An account that has the handle that the list gave. It is not in the season unless an admin confirms it, or it accepts this row's link."`
	Resettable    bool       `json:"resettable,omitempty" doc:"Whether the caller may make a link that sets its password. Only the season's list says so."`
	InvitationURL string     `json:"invitation_url,omitempty" doc:"Shown only when it is made."`
	Email         string     `json:"email,omitempty" doc:"From the list that was just sent. The server does not keep it."`
}

// A ParticipantList holds participants.
type ParticipantList struct {
	Participants []Participant `json:"participants"`
}

// Participants lists a season's participants.
func (c *Client) Participants(ctx context.Context, id SeasonID) ([]Participant, error) {
	list, err := get[ParticipantList](ctx, c, id.path("/participants"))
	return list.Participants, err
}

// AddParticipants admits users who have accounts.
func (c *Client) AddParticipants(ctx context.Context, id SeasonID, handles []string) ([]Participant, error) {
	list, err := call[ParticipantList](ctx, c, http.MethodPost, id.path("/participants"), Logins{handles})
	return list.Participants, err
}

// RemoveParticipants takes users off a season's list.
func (c *Client) RemoveParticipants(ctx context.Context, id SeasonID, handles []string) error {
	return c.send(ctx, http.MethodDelete, id.path("/participants"), Logins{handles})
}

// ConfirmParticipants vouches for accounts that [Participant.Existing] names. Each takes the row that waits for it.
func (c *Client) ConfirmParticipants(ctx context.Context, id SeasonID, handles []string) error {
	return c.send(ctx, http.MethodPost, id.path("/confirmations"), Logins{handles})
}
