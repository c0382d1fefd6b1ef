package adapter

import (
	"errors"
	"strings"
	"testing"
)

func TestSlowTextIsSurcharged(t *testing.T) {
	// Reading the document keeps each from being worked out at load.
	text := func(s string) string { return `{"var":["absent",` + s + `]}` }
	for _, c := range []struct {
		source           string
		price, surcharge int64
	}{
		{`{"+":[` + text(`"1.3e-315"`) + `,1]}`, 2, 8 + 512},
		{`{"+":[` + text(`"1.500"`) + `,1]}`, 2, 5},
		{`{"upper":` + text(`"abcd"`) + `}`, 2, 8 + 2},
		{`{"starts_with":[` + text(`[1.5,1.5,1.5]`) + `,""]}`, 2, 13 / 2},
		{`{"+":[` + text(`1.5`) + `,1]}`, 2, 2},
	} {
		program, err := new(Compiler).Compile("adapter", []byte(c.source))
		if err != nil {
			t.Fatal(err)
		}
		want, price, err := run(t, new(Machine), program, c.price)
		if err != nil || price != c.price {
			t.Errorf("%s costs %d, want %d; %v", c.source, price, c.price, err)
		}
		m := &Machine{Surcharges: true}
		if got, ops, err := run(t, m, program, c.surcharge); err != nil || got != want || ops != c.surcharge {
			t.Errorf("%s gives %s for %d, want %s for %d; %v", c.source, got, ops, want, c.surcharge, err)
		}
		if _, _, err := run(t, m, program, c.surcharge-1); !errors.Is(err, ErrOverBudget) || !strings.Contains(err.Error(), "at least") {
			t.Errorf("%s, short of one operation: %v", c.source, err)
		}
	}
}
