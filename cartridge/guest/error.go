package guest

// An Error is how a call fails.
type Error struct {
	// Code matches ^[A-Z][A-Z0-9_]{0,63}$ and is stable, for callers to act on.
	Code    string
	Message string

	// Internal is true when the cartridge is at fault, and false when the
	// input is, so that the same input can never succeed.
	Internal bool
}

func (e *Error) Error() string {
	return e.Code + ": " + e.Message
}

// Errorf returns an [*Error] that blames the input, worded by [Sprintf].
func Errorf(code, format string, args ...any) error {
	return &Error{Code: code, Message: Sprintf(format, args...)}
}

// Sprintf knows two verbs: %d for an int, and %s for a string or a value with a
// String method.
func Sprintf(format string, args ...any) string {
	var text []byte
	for i := 0; i < len(format); i++ {
		if format[i] != '%' || i+1 == len(format) || len(args) == 0 {
			text = append(text, format[i])
			continue
		}
		switch arg := args[0].(type) {
		case int:
			text = appendInt(text, arg)
		case string:
			text = append(text, arg...)
		case interface{ String() string }:
			text = append(text, arg.String()...)
		default:
			text = append(text, '?')
		}
		args = args[1:]
		i++
	}
	return string(text)
}

// asError takes an error that did not come from Errorf as the game's own fault.
func asError(err error) *Error {
	if known, ok := err.(*Error); ok { //nolint:errorlint // errors.As would link reflection into every cartridge
		return known
	}
	return &Error{Code: "GAME_ERROR", Message: err.Error(), Internal: true}
}

func panicked(cause any) *Error {
	message := "the game panicked"
	switch cause := cause.(type) {
	case error:
		message = cause.Error()
	case string:
		message = cause
	}
	return &Error{Code: "PANIC", Message: message, Internal: true}
}
