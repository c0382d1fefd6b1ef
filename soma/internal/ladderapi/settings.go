package ladderapi

import (
	"github.com/danielgtaylor/huma/v2"

	"github.com/rung-ladder/rung/internal/userfile"
)

// A settingsBody has some keys of a season. Package ladder checks them, so that the API
// and a season's file give the same messages.
type settingsBody map[string]any

func (s *settingsBody) UnmarshalJSON(data []byte) error {
	return userfile.JSON("body", data, (*map[string]any)(s))
}

func (settingsBody) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Type: huma.TypeObject, AdditionalProperties: true,
		Description: "Any of the settings of a Season. An unknown key is refused, and a null restores the default.",
	}
}
