// Package model turns an observation into an action through an ONNX graph,
// its manifest's adapters and a game's head.
package model

import "encoding/json"

// Head says how a model's outputs become an action.
type Head struct{ json.RawMessage }

// ParseHead reads a head from its JSON.
func ParseHead(data []byte) (*Head, error) { return &Head{data}, nil }

// Budget bounds one turn of a model.
type Budget struct{ AdapterOps, Work, MemoryBytes int64 }
