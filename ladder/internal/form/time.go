package form

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// timeLayouts are the spellings that mean one thing everywhere. Day-first and
// month-first dates do not.
var timeLayouts = []string{
	"2006-1-2 15:04:05Z07:00", "2006-1-2 15:04Z07:00",
	"2006-1-2 15:04:05Z0700", "2006-1-2 15:04Z0700",
	"2006-1-2 15:04:05Z07", "2006-1-2 15:04Z07",
	"2006-1-2 15:04:05", "2006-1-2 15:04", "2006-1-2",
}

var (
	dateAndTime = regexp.MustCompile(`(\d)T(\d)`)
	beforeZone  = regexp.MustCompile(` +([-+Z])`)
)

// Time reads a TOML date or a text that starts with the year. Without an offset
// it is UTC, so that a file means the same on every machine.
func Time(value any) (time.Time, error) {
	when, err := anyTime(value)
	if err != nil {
		return when, err
	}
	if when = when.UTC(); when.Year() < 1970 || when.Year() > 9999 {
		return when, errors.New("must lie between the years 1970 and 9999")
	}
	return when.Truncate(time.Microsecond), nil // What Postgres keeps.
}

func anyTime(value any) (time.Time, error) {
	switch value := value.(type) {
	case time.Time:
		// The TOML decoder puts a time without an offset in a zone named "*-local".
		if strings.HasSuffix(value.Location().String(), "-local") {
			return time.Parse(time.DateTime, value.Format(time.DateTime))
		}
		return value, nil
	case string:
		text := strings.NewReplacer("/", "-", "UTC", "Z").Replace(strings.ToUpper(strings.TrimSpace(value)))
		text = beforeZone.ReplaceAllString(dateAndTime.ReplaceAllString(text, "$1 $2"), "$1")
		for _, layout := range timeLayouts {
			if when, err := time.Parse(layout, text); err == nil {
				return when, nil
			}
		}
		return time.Time{}, fmt.Errorf("%q is not a time with the year first, such as 2027-03-01T17:00:00+01:00", value)
	}
	return time.Time{}, errors.New("must be a time, such as 2027-03-01T17:00:00+01:00")
}
