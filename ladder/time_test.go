package ladder_test

import (
	"strings"
	"testing"
	"time"

	"github.com/rung-ladder/rung/ladder"
)

func TestADeadlineIsReadInItsSeasonsZone(t *testing.T) {
	for _, c := range []struct{ zone, written, want, shown string }{
		{"", "2030-06-01", "2030-06-02T00:00:00Z", "the end of 1 Jun 2030 (UTC)"},
		{"Europe/Oslo", "2030-06-01", "2030-06-01T22:00:00Z", "the end of 1 Jun 2030 (Europe/Oslo)"},
		{"europe/oslo", "2030-01-01 17:00", "2030-01-01T16:00:00Z", "1 Jan 2030, 17:00 (Europe/Oslo)"},
		{"AMERICA/NEW_YORK", "2030/6/1 17:00:30", "2030-06-01T21:00:30Z", "1 Jun 2030, 17:00:30 (America/New_York)"},
		{"Asia/Kolkata", "2030-06-01T17:00:00Z", "2030-06-01T17:00:00Z", "1 Jun 2030, 22:30 (Asia/Kolkata)"},
		{"Europe/Oslo", "2030-10-27 02:30+01:00", "2030-10-27T01:30:00Z", "27 Oct 2030, 02:30 (Europe/Oslo)"},
		// Days of 23 and 25 hours, and one whose next midnight the clocks skip.
		{"Europe/Oslo", "2030-03-31", "2030-03-31T22:00:00Z", "the end of 31 Mar 2030 (Europe/Oslo)"},
		{"Europe/Oslo", "2030-10-27", "2030-10-27T23:00:00Z", "the end of 27 Oct 2030 (Europe/Oslo)"},
		{"America/Havana", "2024-03-09", "2024-03-10T05:00:00Z", "the end of 9 Mar 2024 (America/Havana)"},
	} {
		s, err := ladder.DefaultSeason().With(map[string]any{"TimeZone": c.zone, "submissions_close_at": c.written})
		if got := s.SubmissionsCloseAt; err != nil || got.Format(time.RFC3339) != c.want || s.ShowDeadline(got) != c.shown {
			t.Errorf("%+v: got %v, shown as %s: %v", c, got, s.ShowDeadline(got), err)
		}
	}
}

func TestASeasonOpensAtTheStartOfABareDate(t *testing.T) {
	s, err := ladder.DefaultSeason().With(map[string]any{"timezone": "Asia/Tokyo", "submissions_open_at": "2030-06-01"})
	if got := s.SubmissionsOpenAt.Format(time.RFC3339); err != nil || got != "2030-05-31T15:00:00Z" {
		t.Fatal(got, err)
	}
}

func TestATimeThatMeansTwoThingsOrNoneIsRefused(t *testing.T) {
	for want, doc := range map[string][2]string{
		"comes twice in Europe/Oslo, as the clocks go back; add the offset +02:00 or +01:00": {"Europe/Oslo", "2030-10-27 02:30"},
		"does not exist in Europe/Oslo":   {"Europe/Oslo", "2030-03-31 02:30"},
		"not a time with the year first":  {"UTC", "01/06/2030"},
		`timezone: "Oslo" is not UTC or`:  {"Oslo", "2030-06-01"},
		`timezone: "Local" is not UTC or`: {"Local", "2030-06-01"},
		`timezone: "EST" is not UTC or`:   {"EST", "2030-06-01"},
	} {
		_, err := ladder.DefaultSeason().With(map[string]any{"timezone": doc[0], "submissions_close_at": doc[1]})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
