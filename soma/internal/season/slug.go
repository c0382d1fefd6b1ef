package season

import (
	"slices"

	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/ladder"
)

// newSlug returns the address of a new season: the one that it gives, or one
// derived from its name. A season that gives none is known to its file by its
// name, which must therefore be new to the game.
func newSlug(spec ladder.Season, earlier []Season) (string, error) {
	if spec.Slug != "" {
		return spec.Slug, nil
	}
	for _, other := range earlier {
		if naming.Same(other.Name, spec.Name) {
			return "", refusal.Conflict.New("season_exists", "%s/%s has the name %q already; choose another name, or give a slug", other.Game, other.Slug, other.Name)
		}
	}
	return naming.Free(naming.Slug(spec.Name, "season"), func(slug string) bool {
		return slices.ContainsFunc(earlier, func(other Season) bool { return other.Slug == slug })
	}), nil
}
