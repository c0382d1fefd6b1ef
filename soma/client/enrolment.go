package client

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// ListOptions say how to take a class list. The zero value suits most.
type ListOptions struct {
	Confirm  bool   `query:"confirm" doc:"Vouch that each existing account with a listed handle is that person's."`
	DryRun   bool   `query:"dry_run" doc:"Report what would happen, and change nothing."`
	Columns  string `query:"columns" maxLength:"500" doc:"Which heading holds what, as in team=Section,participant_id=ID. An empty heading means no column."`
	Sheet    string `query:"sheet" maxLength:"100" doc:"Of a workbook. Default: the one with the best headings."`
	Encoding string `query:"encoding" maxLength:"40" doc:"Of a text file, such as windows-1252. Default UTF-8, or what its byte-order mark says."`
}

// An Enrolment is the result of a class list.
type Enrolment struct {
	Participants []Participant `json:"participants" doc:"Those in the file, by handle."`
	Report       ListReport    `json:"report"`
}

// A ListReport says how a class list was read, and what it changed.
type ListReport struct {
	Sheet       string        `json:"sheet,omitempty" doc:"The sheet of a workbook that was read."`
	OtherSheets []string      `json:"other_sheets,omitempty" doc:"Those that were not."`
	HeadingLine int           `json:"heading_line"`
	Used        []UsedColumn  `json:"used"`
	Ignored     []string      `json:"ignored" doc:"The headings of the other columns."`
	Skipped     []SkippedLine `json:"skipped,omitempty"`
	Added       int           `json:"added" doc:"People who are new to the season."`
	Changed     int           `json:"changed" doc:"People whose account, id, name or team changed."`
	Unlisted    []string      `json:"unlisted,omitempty" doc:"The handles of participants who are not in the file. They stay in the season."`
}

// A UsedColumn is a column of a class list, and what it was taken for.
type UsedColumn struct {
	Heading string `json:"heading"`
	As      string `json:"as" enum:"handle,participant_id,email,name,first_name,last_name,team,team_slug"`
}

// A SkippedLine is a line below the headings that admitted nobody.
type SkippedLine struct {
	Line   int    `json:"line"`
	Text   string `json:"text" doc:"How it starts."`
	Reason string `json:"reason"`
}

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

// Enrol admits everyone in a class list, which is a CSV or .xlsx file, or nobody
// if it has a mistake. It makes the accounts and teams that are missing, and a
// link for each person who has yet to join.
func (c *Client) Enrol(ctx context.Context, id SeasonID, file []byte, opts ListOptions) (Enrolment, error) {
	if len(file) == 0 { // The server would say only that the request has no body.
		return Enrolment{}, &Error{Status: http.StatusUnprocessableEntity, Code: "invalid_csv", Detail: "the file is empty"}
	}
	return call[Enrolment](ctx, c, http.MethodPost, id.path("/invitations")+query(opts), payload{"text/csv", file})
}

// Invite is [Client.Enrol] with no options and no report.
func (c *Client) Invite(ctx context.Context, id SeasonID, csv []byte) ([]Participant, error) {
	enrolment, err := c.Enrol(ctx, id, csv, ListOptions{})
	return enrolment.Participants, err
}

// Table returns the participants and their links as the rows of a spreadsheet, under headings.
func (e Enrolment) Table() [][]any {
	rows := [][]any{{"handle", "participant_id", "name", "team", "invitation_url", "team_name", "email"}}
	for _, p := range e.Participants {
		rows = append(rows, []any{p.Handle, p.ParticipantID, p.DisplayName, p.Team, p.InvitationURL, p.TeamName, p.Email})
	}
	return rows
}

// Lines returns the report in sentences.
func (r ListReport) Lines() (lines []string) {
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	list := func(label string, items []string) {
		const most = 20
		if len(items) > most {
			say("%s: %s, and %d more.", label, strings.Join(items[:most], ", "), len(items)-most)
		} else if len(items) > 0 {
			say("%s: %s.", label, strings.Join(items, ", "))
		}
	}
	if r.Sheet != "" {
		say("Sheet used: %s.", r.Sheet)
	}
	list("Sheets ignored", r.OtherSheets)
	used := make([]string, len(r.Used))
	for i, column := range r.Used {
		used[i] = column.Heading + " as " + column.As
	}
	list("Columns used", used)
	list("Columns ignored", r.Ignored)
	for _, skipped := range r.Skipped {
		say("Line %d (%s) was skipped: %s.", skipped.Line, skipped.Text, skipped.Reason)
	}
	say("%d added, %d changed.", r.Added, r.Changed)
	list("Not in this file, and still in the season", r.Unlisted)
	return lines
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
