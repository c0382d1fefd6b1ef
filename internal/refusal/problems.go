package refusal

import (
	"fmt"
	"strings"
)

// A Problem is one of several mistakes that are reported together.
type Problem struct {
	File string `json:"file"`
	// Path is the place in the file, such as functions[0].name.
	Path string `json:"path"`
	// Code is INVALID, REQUIRED or DUPLICATE_FIELD.
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Listing returns an [Invalid] refusal whose detail has a line for each problem.
func Listing(code string, problems []Problem) error {
	var lines []string
	if len(problems) > 1 {
		lines = append(lines, fmt.Sprintf("%d problems", len(problems)))
	}
	for _, p := range problems {
		place := p.File
		if p.Path != "" {
			place += ": " + p.Path
		}
		lines = append(lines, fmt.Sprintf("%s: %s: %s", place, p.Code, p.Message))
	}
	return &Error{Code: code, Detail: strings.Join(lines, "\n  "), Problems: problems}
}
