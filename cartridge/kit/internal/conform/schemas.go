package conform

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func (s *suite) schemas() (string, error) {
	declared := s.game.Manifest.Schemas
	if declared.View == nil && declared.Action == nil {
		return "", skip("the game declares none")
	}
	checkView, err := compileSchema("view", declared.View)
	if err != nil {
		return "", err
	}
	checkAction, err := compileSchema("action", declared.Action)
	if err != nil {
		return "", err
	}

	err = s.eachTurn(func(_ *match, t *turn) error {
		for seat, v := range t.views {
			if err := checkView(v.View); err != nil {
				return t.observed.fail("seat %d's view breaks its schema: %v", seat, err)
			}
			if a := t.actions[seat].Action; a != nil {
				if err := checkAction(a); err != nil {
					return t.stepped.fail("the head gives seat %d the action %.60s, which breaks its schema: %v", seat, a, err)
				}
			}
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	references, _ := s.game.Observations() // the reference check reports what is unreadable
	for i, view := range references {
		if err := checkView(view); err != nil {
			return "", fail("reference observation %d breaks the view's schema: %v", i, err)
		}
	}
	return "views and the head's actions match", nil
}

// compileSchema loads nothing from outside the text. With no text, anything is valid.
func compileSchema(name string, text []byte) (check func(value []byte) error, err error) {
	if text == nil {
		return func([]byte) error { return nil }, nil
	}
	location := "urn:rung:" + name
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err = errors.Join(err, compiler.AddResource(location, document)); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(location)
	if err != nil {
		return nil, fail("the %s's schema is not one: %.300s", name, strings.Join(strings.Fields(err.Error()), " "))
	}
	return func(value []byte) error {
		instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(value))
		if err == nil {
			err = schema.Validate(instance)
		}
		cause, invalid := errors.AsType[*jsonschema.ValidationError](err)
		if !invalid {
			return err
		}
		for len(cause.Causes) > 0 {
			cause = cause.Causes[0]
		}
		return fmt.Errorf("%.300s", cause.Error())
	}, nil
}
