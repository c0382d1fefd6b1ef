package form

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// The spellings that mean one thing everywhere. Day-first and month-first dates do not.
var (
	exactLayouts = []string{
		"2006-1-2 15:04:05Z07:00", "2006-1-2 15:04Z07:00",
		"2006-1-2 15:04:05Z0700", "2006-1-2 15:04Z0700",
		"2006-1-2 15:04:05Z07", "2006-1-2 15:04Z07",
	}
	clockLayouts = []string{"2006-1-2 15:04:05", "2006-1-2 15:04"}
)

const dateLayout = "2006-1-2"

var (
	dateAndTime = regexp.MustCompile(`(\d)T(\d)`)
	beforeZone  = regexp.MustCompile(` +([-+Z])`)
)

// Time reads a TOML date or a text that starts with the year. Without an offset
// it is in zone. A bare date is the start of that day or, for a deadline, its end.
func Time(value any, zone *time.Location, deadline bool) (time.Time, error) {
	when, err := anyTime(value, zone, deadline)
	if err != nil {
		return when, err
	}
	if when = when.UTC(); when.Year() < 1970 || when.Year() > 9999 {
		return when, errors.New("must lie between the years 1970 and 9999")
	}
	return when.Truncate(time.Microsecond), nil // What Postgres keeps.
}

func anyTime(value any, zone *time.Location, deadline bool) (time.Time, error) {
	switch value := value.(type) {
	case time.Time:
		switch value.Location().String() { // The TOML decoder's names for what has no offset.
		case "date-local":
			return readTime(value.Format(time.DateOnly), zone, deadline)
		case "datetime-local":
			return readTime(value.Format(time.DateTime), zone, deadline)
		case "time-local":
			return value, errors.New("has no date")
		}
		return value, nil
	case string:
		return readTime(value, zone, deadline)
	}
	return time.Time{}, errors.New("must be a time, such as 2027-03-01T17:00:00")
}

func readTime(written string, zone *time.Location, deadline bool) (time.Time, error) {
	text := strings.NewReplacer("/", "-", "UTC", "Z").Replace(strings.ToUpper(strings.TrimSpace(written)))
	text = beforeZone.ReplaceAllString(dateAndTime.ReplaceAllString(text, "$1 $2"), "$1")
	for _, layout := range exactLayouts {
		if when, err := time.Parse(layout, text); err == nil {
			return when, nil
		}
	}
	for _, layout := range clockLayouts {
		if clock, err := time.Parse(layout, text); err == nil {
			return onlyMoment(clock, zone)
		}
	}
	day, err := time.Parse(dateLayout, text)
	if err != nil {
		return day, fmt.Errorf("%q is not a time with the year first, such as 2027-03-01T17:00:00", written)
	}
	if deadline {
		day = day.AddDate(0, 0, 1)
	}
	before, after := moments(day, zone)
	if shows(after, day) && !shows(before, day) {
		return after, nil
	}
	return before, nil // Also where the clocks skip midnight, or pass it twice.
}

// onlyMoment returns when the clocks of a zone show a time, which must be exactly once.
func onlyMoment(clock time.Time, zone *time.Location) (time.Time, error) {
	const layout = "2006-01-02 15:04"
	switch before, after := moments(clock, zone); {
	case shows(before, clock) && shows(after, clock) && !before.Equal(after):
		return clock, fmt.Errorf("%s comes twice in %s, as the clocks go back; add the offset %s or %s",
			clock.Format(layout), zone, before.Format("-07:00"), after.Format("-07:00"))
	case shows(before, clock):
		return before, nil
	case shows(after, clock):
		return after, nil
	}
	return clock, fmt.Errorf("%s does not exist in %s, as the clocks go forward", clock.Format(layout), zone)
}

// moments reads a clock's time by the zone's offsets of the day before and of the day after.
func moments(clock time.Time, zone *time.Location) (before, after time.Time) {
	byOffsetOf := func(days int) time.Time {
		_, offset := clock.AddDate(0, 0, days).In(zone).Zone()
		return clock.Add(-time.Duration(offset) * time.Second).In(zone)
	}
	return byOffsetOf(-1), byOffsetOf(1)
}

func shows(moment, clock time.Time) bool {
	return moment.Format(time.DateTime) == clock.Format(time.DateTime)
}
