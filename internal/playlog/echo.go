package playlog

// WithoutEcho returns the last lines of a log as they are shown under a strike's
// message. A script logs that message too, and it would be read twice.
func WithoutEcho(lines []string, message string) []string {
	switch last := len(lines) - 1; {
	case last < 0:
		return nil
	case lines[last] == message:
		return lines[:last]
	case lines[0] == message:
		return lines[1:]
	}
	return lines
}
