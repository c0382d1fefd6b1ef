package cartridge

import (
	"fmt"
	"strings"
)

// Codes of the refusals that the host makes. A board may also be refused with
// a code of its cartridge's own.
const (
	codeBundle           = "BUNDLE_INVALID"
	codeManifest         = "MANIFEST_INVALID"
	codeSignatureMissing = "SIGNATURE_REQUIRED"
	codeSignatureWrong   = "SIGNATURE_INVALID"
	codeBoardHeader      = "MAP_BAD_HEADER"
	codeBoardLimits      = "MAP_OUTSIDE_LIMITS"
	codeReplayMismatch   = "REPLAY_MISMATCH"
)

// A Refusal says why a bundle, a signature, a board or a replay is not
// accepted. The same input is always refused, so there is no use in retrying.
// Any other error of this package is a fault of a cartridge or of the machine.
type Refusal struct {
	// Code is stable, and matches [A-Z][A-Z0-9_]*.
	Code string `json:"code"`
	// Message is the whole cause, Problems included.
	Message string `json:"message"`
	// Problems lists what is wrong in the manifests, for MANIFEST_INVALID.
	Problems []Problem `json:"problems,omitempty"`
}

func (r *Refusal) Error() string { return r.Code + ": " + r.Message }

// A Problem is one mistake in a manifest.
type Problem struct {
	File string `json:"file"`
	// Path is the place in the file, such as functions[0].name.
	Path string `json:"path"`
	// Code is INVALID, REQUIRED or DUPLICATE_FIELD.
	Code    string `json:"code"`
	Message string `json:"message"`
}

func refuse(code, format string, args ...any) error {
	return &Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

func refuseManifests(problems []Problem) error {
	lines := make([]string, len(problems))
	for i, p := range problems {
		place := p.File
		if p.Path != "" {
			place += ": " + p.Path
		}
		lines[i] = fmt.Sprintf("%s: %s: %s", place, p.Code, p.Message)
	}
	if len(lines) > 1 {
		lines = append([]string{fmt.Sprintf("%d problems", len(lines))}, lines...)
	}
	return &Refusal{Code: codeManifest, Message: strings.Join(lines, "\n  "), Problems: problems}
}
