package ladder

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // A zone then exists on every machine.

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/rung-ladder/rung/ladder/internal/form"
)

// loadZone finds an IANA zone, also by its name in one letter case.
func loadZone(name string) (*time.Location, error) {
	if name == "" || strings.EqualFold(name, "UTC") {
		return time.UTC, nil
	}
	spellings := []string{name}
	if name == strings.ToLower(name) || name == strings.ToUpper(name) {
		titled := cases.Title(language.Und).String(strings.ReplaceAll(name, "_", " "))
		spellings = []string{strings.ReplaceAll(titled, " ", "_"), name}
	}
	for _, spelling := range spellings {
		// A name without a region is the machine's own zone, or a fixed offset that knows no summer time.
		if zone, err := time.LoadLocation(spelling); err == nil && strings.Contains(spelling, "/") {
			return zone, nil
		}
	}
	return time.UTC, fmt.Errorf("%q is not UTC or the IANA name of a place's zone, such as Europe/Oslo or America/New_York", name)
}

// Zone returns the season's time zone.
func (s Season) Zone() *time.Location {
	zone, _ := loadZone(s.Timezone) // A season is checked before it is stored.
	return zone
}

// ParseTime reads a time as the season's file may spell it: the year first, and
// in its zone unless it has an offset. A bare date is the start of that day.
func (s Season) ParseTime(text string) (time.Time, error) { return form.Time(text, s.Zone(), false) }

// ParseDeadline is [Season.ParseTime], but a bare date is the end of that day.
func (s Season) ParseDeadline(text string) (time.Time, error) { return form.Time(text, s.Zone(), true) }

// ShowTime words a time in the season's zone, as in "1 Jun 2030, 17:00 (Europe/Oslo)".
func (s Season) ShowTime(t time.Time) string {
	layout := "2 Jan 2006, 15:04"
	if t.Second() > 0 {
		layout += ":05"
	}
	return fmt.Sprintf("%s (%s)", t.In(s.Zone()).Format(layout), cmp.Or(s.Timezone, "UTC"))
}

// ShowDeadline is [Season.ShowTime], but midnight is the end of the day before it.
func (s Season) ShowDeadline(t time.Time) string {
	last := t.Add(-time.Nanosecond).In(s.Zone())
	if last.Day() == t.In(s.Zone()).Day() {
		return s.ShowTime(t)
	}
	return fmt.Sprintf("the end of %s (%s)", last.Format("2 Jan 2006"), cmp.Or(s.Timezone, "UTC"))
}
