// Package schema holds JSON to a JSON Schema.
package schema

import (
	"bytes"
	"errors"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A Schema is compiled, and goroutines may share it.
type Schema struct{ compiled *jsonschema.Schema }

// Compile loads nothing from outside the text: no file and no address. Its errors
// call the schema by its location, a URN.
func Compile(location string, text []byte) (*Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(location)
	if err != nil {
		return nil, err
	}
	return &Schema{compiled}, nil
}

// A Mistake is one way in which a value breaks a schema.
type Mistake struct {
	// Path has the keys and indices that lead to the place.
	Path  []string
	Cause string
}

// Check lists the mistakes in a value. The error is for text that is not JSON.
// Numbers are compared exactly, and one like 1e999999 takes a quarter of a second,
// so round a stranger's to floats first.
func (s *Schema) Check(text []byte) ([]Mistake, error) {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	err = s.compiled.Validate(value)
	if failure, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return appendMistakes(nil, failure, message.NewPrinter(language.English)), nil
	}
	return nil, err
}

// appendMistakes takes only the innermost causes, since the others just group them.
func appendMistakes(mistakes []Mistake, failure *jsonschema.ValidationError, words *message.Printer) []Mistake {
	if len(failure.Causes) == 0 {
		return append(mistakes, Mistake{failure.InstanceLocation, failure.ErrorKind.LocalizedString(words)})
	}
	for _, cause := range failure.Causes {
		mistakes = appendMistakes(mistakes, cause, words)
	}
	return mistakes
}
