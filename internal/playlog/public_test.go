package playlog

import "testing"

func TestEveryoneIsToldOnlyAnExceptionsPlaceAndType(t *testing.T) {
	const private = "its text is private"
	for message, want := range map[string]string{
		"bot.py:2: ValueError: invalid literal for int() with base 10: 'secret'": "bot.py:2: ValueError",
		"lib/my moves.ts:14: TypeError: a.js:1: secret: secret":                  "lib/my moves.ts:14: TypeError",
		"bot.py:2: Überlauf":                                  "bot.py:2: Überlauf",
		"bot.py:2: StopIteration; the seat wrote: secret":     "bot.py:2: StopIteration",
		"bot.py:4: act returned a dict with the key (secret)": "bot.py:4",
		"bot.py:4: ValueErr…":                                 "bot.py:4",
		"the bot threw 'secret.js:1: secret'":                 private,
		"Error: secret.js:1: secret":                          private,
		"secret":                                              private,
	} {
		if got := PublicMessage("exception", message); got != want {
			t.Errorf("%q is told as %q, want %q", message, got, want)
		}
	}
	if got := PublicMessage("fuel", "as it was"); got != "as it was" {
		t.Errorf("another strike is told as %q", got)
	}
}
