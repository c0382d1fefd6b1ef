package playlog

import (
	"regexp"
	"strings"

	"github.com/rung-ladder/rung/internal/envelope"
)

// thrownAt reads the start of a script's exception, as in "bot.py:3: ValueError: its text".
var thrownAt = regexp.MustCompile(`^([^:]+\.\w+:\d+)(?:(: [\pL_$][\pL\pN_$]*)(?:: |; the seat wrote: |$)|: )`)

// PublicMessage is what a server tells everyone of a strike. An exception's text can
// quote a bot's code or data, so only its file, line and type are told.
func PublicMessage(cause, message string) string {
	if cause != "exception" {
		return message
	}
	// JavaScript can throw any value, which is then quoted with no place before it.
	found := thrownAt.FindStringSubmatch(message)
	if found == nil || strings.HasPrefix(message, "the bot threw ") {
		return "its text is private"
	}
	return found[1] + found[2]
}

// Publish gives each strike of a replay its [PublicMessage]. The result digest does not cover those.
func Publish(replay *envelope.Replay) {
	for _, seat := range replay.Seats {
		for i, strike := range seat.StrikeCauses {
			seat.StrikeCauses[i].Message = PublicMessage(strike.Cause, strike.Message)
		}
	}
}
