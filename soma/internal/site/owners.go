package site

import "strings"

// deleted reports whether a handle is what stands for a deleted account. No other may start so.
func deleted(handle string) bool { return strings.HasPrefix(handle, "deleted-") }

// ownerName is a handle as it is shown.
func ownerName(handle string) string {
	if deleted(handle) {
		return "deleted account"
	}
	return handle
}
