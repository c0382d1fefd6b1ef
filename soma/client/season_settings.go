package client

import (
	"context"
	"net/http"

	"github.com/rung-ladder/rung/ladder"
)

// A SettingsOrigin says where new settings come from, so that they undo no change that their author has not seen.
type SettingsOrigin struct {
	Revision string `query:"revision" maxLength:"100" doc:"The season's revision when its settings were read. If it has another by now, the answer is settings_changed."`
	File     bool   `query:"file" doc:"The settings are those of the season's file. Without a revision, they are refused if they would undo a change made since the file was last applied."`
}

// SaveSeason is [Client.ReplaceSeason], but fails with "settings_changed" in place of undoing someone's change.
func (c *Client) SaveSeason(ctx context.Context, id SeasonID, settings ladder.Season, origin SettingsOrigin) (Season, error) {
	return call[Season](ctx, c, http.MethodPut, id.path("")+query(origin), settings)
}

// DeleteSeason removes a season that no competitor has entered.
func (c *Client) DeleteSeason(ctx context.Context, id SeasonID) error {
	return c.send(ctx, http.MethodDelete, id.path(""), nil)
}
