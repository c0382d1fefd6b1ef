package season

import (
	"encoding/json"
	"fmt"

	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
)

// A Season is a season's row with its settings decoded.
type Season struct {
	db.Season
	Spec ladder.Season
}

// Decode takes the answer of a query for one season, and passes its error on.
func Decode(row db.Season, err error) (Season, error) {
	if err != nil {
		return Season{}, err
	}
	spec, err := decodeSpec(row.SpecJSON, nil)
	return Season{row, spec}, err
}

// DecodeAll is [Decode] for a query of several seasons.
func DecodeAll(rows []db.Season, err error) ([]Season, error) {
	if err != nil {
		return nil, err
	}
	seasons := make([]Season, len(rows))
	for i, row := range rows {
		if seasons[i], err = Decode(row, nil); err != nil {
			return nil, err
		}
	}
	return seasons, nil
}

func decodeSpec(stored []byte, err error) (spec ladder.Season, _ error) {
	if err != nil {
		return spec, err
	}
	if err := json.Unmarshal(stored, &spec); err != nil {
		return spec, fmt.Errorf("reading a season's stored settings: %w", err)
	}
	return spec, nil
}
