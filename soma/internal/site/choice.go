package site

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

func statusOf(v client.Version) lifecycle.VersionStatus { return lifecycle.VersionStatus(v.Status) }

func versionName(v client.Version) string { return fmt.Sprintf("%s v%d", v.Model, v.Version) }

// A choice is what an owner can do with one version of a running season, and what would follow.
type choice struct {
	// Open says that the owner's deadline has not passed, and that they may still take part.
	Open                   bool
	CanChoose, CanWithdraw bool
	// Final is the owner's final version, if that is another.
	Final *client.Version
	// Displaced names the owner's other versions on the ladder, which leave it if this one is final.
	Displaced string
}

// cannotChoose holds the refusals of a submission that also refuse a choice.
var cannotChoose = slices.Concat(shutOut, cannotStand)

// choiceOf returns nil unless the version is the caller's and its season runs.
func choiceOf(r *page.Request, v client.Version, season client.Season) (*choice, error) {
	if !v.Mine || season.ClosedAt != nil {
		return nil, nil
	}
	may, err := r.API.Eligibility(r.Context(), v.Game, client.SubmissionTarget{Season: v.Season, Model: v.ModelID})
	if err != nil {
		return nil, err
	}
	siblings, err := siblingsOf(r, v)
	barred := may.Code == "disqualified"
	c := &choice{Open: !slices.Contains(cannotChoose, may.Code), CanWithdraw: !barred && (statusOf(v).Entered() || v.Final)}
	c.CanChoose = c.Open && !v.Final && statusOf(v).Allows(lifecycle.Choose) && may.Code != "model_retired"
	var displaced []string
	for _, other := range siblings {
		if other.Final {
			c.Final = &other
		}
		if statusOf(other) == lifecycle.Active {
			displaced = append(displaced, versionName(other))
		}
		if statusOf(other) == lifecycle.Disqualified && other.SubmittedAt.After(v.SubmittedAt) && statusOf(v) != lifecycle.Active {
			c.CanChoose = false
		}
	}
	c.Displaced = strings.Join(displaced, ", ")
	return c, err
}

// siblingsOf returns the other versions that the owner of one of the caller's has in its season.
func siblingsOf(r *page.Request, v client.Version) (siblings []client.Version, err error) {
	models, err := r.API.MyModels(r.Context())
	for _, model := range models {
		for _, other := range model.Versions {
			if other.Owner == v.Owner && other.Game == v.Game && other.Season == v.Season && other.VersionID != v.VersionID {
				siblings = append(siblings, other)
			}
		}
	}
	return siblings, err
}

// An entryState is how a list shows an entry.
type entryState struct {
	// Shown is the version that stands for it, and Later a newer one of the same season that does not.
	Shown, Later *client.Version
	// Final is the owner's final version in that season, unless that is Shown.
	Final *client.Version
}

// stateOf shows an entry by its version on the ladder of its latest season, or else by its newest.
func stateOf(model client.Model) entryState {
	if len(model.Versions) == 0 {
		return entryState{}
	}
	newest := &model.Versions[0]
	playing := slices.IndexFunc(model.Versions, func(v client.Version) bool { return v.Season == newest.Season && statusOf(v) == lifecycle.Active })
	state := entryState{Shown: newest}
	if playing > 0 {
		state = entryState{Shown: &model.Versions[playing], Later: newest}
	}
	final := slices.IndexFunc(model.Versions, func(v client.Version) bool { return v.Season == newest.Season && v.Final })
	if final >= 0 && !state.Shown.Final {
		state.Final = &model.Versions[final]
	}
	return state
}

// broughtBack says what became of a model that is no longer retired, given what it was before.
func broughtBack(before, after client.Model) string {
	var notes []string
	for _, v := range after.Versions {
		i := slices.IndexFunc(before.Versions, func(old client.Version) bool { return old.VersionID == v.VersionID })
		switch {
		case i < 0 || before.Versions[i].RejectReason != "MODEL_RETIRED":
		case statusOf(v) == lifecycle.Active:
			notes = append(notes, fmt.Sprintf("v%d is on the ladder of %s again.", v.Version, v.Season))
		case statusOf(v).Waiting():
			notes = append(notes, fmt.Sprintf("v%d is being judged for %s again.", v.Version, v.Season))
		case statusOf(v) == lifecycle.Withdrawn:
			notes = append(notes, fmt.Sprintf("v%d stays out of %s; its page says why.", v.Version, v.Season))
		}
	}
	if len(notes) == 0 {
		notes = []string{"It has no version in play; submit one."}
	}
	return "The entry is no longer retired. " + strings.Join(notes, " ")
}
