package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

// pageOf is the part of a list that the request asks for.
func pageOf(r *page.Request) client.Page {
	return client.Page{Limit: pageSize, Cursor: r.Field("cursor")}
}

// nextPage is the request's own address at a cursor, or "" after the last page.
func nextPage(r *page.Request, cursor *string) string {
	if cursor == nil || *cursor == "" {
		return ""
	}
	query := r.URL.Query()
	query.Set("cursor", *cursor)
	return r.URL.EscapedPath() + "?" + query.Encode()
}

// byRank orders a match's players as they finished.
func byRank(players []client.Player) []client.Player {
	return slices.SortedStableFunc(slices.Values(players), func(a, b client.Player) int { return cmp.Compare(a.Rank, b.Rank) })
}

// tone is the class that colours a status of any kind.
func tone(status string) string {
	switch status {
	case string(lifecycle.SeasonOpen), string(lifecycle.Active), string(lifecycle.OnTheLadder),
		string(lifecycle.Accepted), string(lifecycle.MatchRated), string(lifecycle.GauntletDone), string(lifecycle.RuntimeReady):
		return "good"
	case string(lifecycle.Rejected), string(lifecycle.Disqualified), string(lifecycle.Refused),
		string(lifecycle.MatchFailed), string(lifecycle.MatchVoided), string(lifecycle.RuntimeUnavailable):
		return "bad"
	case string(lifecycle.Checking), string(lifecycle.Queued), string(lifecycle.Verifying), string(lifecycle.AwaitingTrial),
		string(lifecycle.AwaitingRuntime), string(lifecycle.RuntimeFetching), string(lifecycle.RuntimeCompiling),
		string(lifecycle.MatchPending), string(lifecycle.MatchRunning), string(lifecycle.SeasonSettling), string(lifecycle.SeasonScheduled):
		return "busy"
	}
	return ""
}

// A change is a difference of ratings, as it is shown.
type change struct{ Text, Tone string }

func signed(delta float64) change {
	switch text := fmt.Sprintf("%.2f", max(delta, -delta)); {
	case text == "0.00":
		return change{text, "muted"}
	case delta > 0:
		return change{"+" + text, "good"}
	default:
		return change{"−" + text, "bad"}
	}
}

// share is the percentage that some parts make of a whole.
func share(whole int64, parts ...int64) string {
	sum := lo.Sum(parts)
	return fmt.Sprintf("%.0f%%", 100*float64(sum)/float64(max(whole, 1)))
}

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
