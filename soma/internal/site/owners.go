package site

import (
	"strings"

	"github.com/rung-ladder/rung/soma/client"
)

// deleted reports whether a handle is what stands for a deleted account. No other may start so.
func deleted(handle string) bool { return strings.HasPrefix(handle, "deleted-") }

// ownerName is a handle as it is shown.
func ownerName(handle string) string {
	switch {
	case deleted(handle):
		return "deleted account"
	case strings.HasPrefix(handle, "baseline-"): // No other may start so either.
		return "baseline"
	}
	return handle
}

// teamName is the name of the team with a handle. Any other handle stands for itself.
func teamName(teams []client.Team, handle string) string {
	for _, team := range teams {
		if team.Handle == handle && team.DisplayName != "" {
			return team.DisplayName
		}
	}
	return handle
}
