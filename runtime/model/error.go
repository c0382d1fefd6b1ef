package model

import (
	"errors"

	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/runtime/internal/graph"
)

// refuse returns an entry's own fault, which is the same on every machine. Its
// detail names the field, adapter path, node or operator.
func refuse(code, format string, args ...any) error {
	return refusal.Invalid.New(code, format, args...)
}

// graphError words the failure of a run, under code unless it passed a budget.
func graphError(code string, err error) error {
	switch {
	case errors.Is(err, graph.ErrOverWork) && code == inference.ProbeFailed:
		code = inference.ProbeTooSlow
	case errors.Is(err, graph.ErrOverWork):
		code = inference.TooSlow
	case errors.Is(err, graph.ErrOverMemory) && code == inference.GraphFailed:
		code = inference.GraphOverMemory
	}
	return refuse(code, "%v", err)
}
