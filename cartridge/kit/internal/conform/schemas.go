package conform

import (
	"fmt"
	"strings"

	"github.com/rung-ladder/rung/internal/schema"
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

// compileSchema returns a check that gives a value's first mistake. With no text, anything is valid.
func compileSchema(name string, text []byte) (check func(value []byte) error, err error) {
	if text == nil {
		return func([]byte) error { return nil }, nil
	}
	rules, err := schema.Compile("urn:rung:"+name, text)
	if err != nil {
		return nil, fail("the %s's schema is not one: %.300s", name, strings.Join(strings.Fields(err.Error()), " "))
	}
	return func(value []byte) error {
		mistakes, err := rules.Check(value)
		if len(mistakes) == 0 {
			return err
		}
		pointer := strings.Join(append([]string{""}, mistakes[0].Path...), "/")
		return fmt.Errorf("at '%.100s': %.200s", pointer, mistakes[0].Cause)
	}, nil
}
