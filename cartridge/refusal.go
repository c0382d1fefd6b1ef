package cartridge

import "github.com/rung-ladder/rung/internal/refusal"

// Codes of the refusals that the host makes. A board may also be refused with
// a code of its cartridge's own.
const (
	codeBundle           = "BUNDLE_INVALID"
	codeManifest         = "MANIFEST_INVALID"
	codeSignatureMissing = "SIGNATURE_REQUIRED"
	codeSignatureWrong   = "SIGNATURE_INVALID"
	codeBoardHeader      = "MAP_BAD_HEADER"
	codeReplayMismatch   = "REPLAY_MISMATCH"
)

// refuse says why a bundle, a signature, a board or a replay is not accepted.
func refuse(code, format string, args ...any) error {
	return refusal.Invalid.New(code, format, args...)
}
