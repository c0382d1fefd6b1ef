package ladderapi

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
)

const (
	// A request reads at most maxScanned matches, scanStep at a time, however narrow its filters.
	maxScanned, scanStep = 2000, 250
	// sortedAmong is how many of the latest matches any order but "newest" ranks.
	sortedAmong = 1000
)

// A mark is a match's place in the lists, and so a cursor.
type mark = db.ScanSeasonsRow

var newest = mark{ID: uuid.Max, FinishedAt: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)}

func formatMark(m mark) string { return fmt.Sprintf("%d_%s", m.FinishedAt.UnixMicro(), m.ID) }

func parseMark(cursor string) (mark, error) {
	if cursor == "" {
		return newest, nil
	}
	at, id, _ := strings.Cut(cursor, "_")
	micros, badTime := strconv.ParseUint(at, 10, 57)
	parsed, badID := uuid.Parse(id)
	if badTime != nil || badID != nil {
		return mark{}, errCursor()
	}
	return mark{ID: parsed, FinishedAt: time.UnixMicro(int64(micros))}, nil
}

// A search walks the narrowest index that a query allows, and filters what it finds.
type search struct {
	*Routes
	client.MatchQuery
	// scan reads the seasons whose matches the caller may all see.
	scan func(from mark, size int) ([]mark, error)
	// sealed are the seasons that hide their standings from the caller.
	sealed []uuid.UUID
	// best holds, by season, the versions that pass the filter "top".
	best map[uuid.UUID][]string
}

func (r *Routes) listMatches(ctx context.Context, q *client.MatchQuery) (client.MatchList, error) {
	s := &search{Routes: r, MatchQuery: *q, best: map[uuid.UUID][]string{}}
	if err := s.plan(ctx); err != nil {
		return client.MatchList{}, err
	}
	if s.Sort != "newest" {
		return matchList(s.sorted(ctx))
	}
	from, err := parseMark(s.Cursor)
	if err != nil {
		return client.MatchList{}, err
	}
	return matchList(s.find(ctx, from, s.Limit))
}

func (s *search) plan(ctx context.Context) error {
	caller := auth.From(ctx)
	seasons, err := s.db.SeasonIDs(ctx, s.Game, s.Season, caller.Admin, caller.Seasons())
	if err != nil {
		return err
	}
	if len(seasons) == 0 && s.Season != "" {
		return refusal.Unknown("season")
	}
	if seasons, s.sealed, err = s.splitSealed(ctx, seasons); err != nil {
		return err
	}
	if s.Outcome != "" && s.Version+s.Model+s.Owner == "" {
		return refusal.Invalid.New("invalid_request", "outcome needs a model, a version or an owner")
	}
	if s.Kind != "" && !slices.Contains(entry.Kinds(), strings.ToLower(s.Kind)) {
		return refusal.Invalid.New("invalid_request", "kind is one of: %s", strings.Join(entry.Kinds(), ", "))
	}
	for thing, text := range map[string]*string{"version": &s.Version, "model": &s.Model, "rival": &s.Vs} {
		if *text == "" {
			continue
		}
		id, err := store.ParseID(*text, thing)
		if err != nil {
			return err
		}
		*text = id.String()
	}

	bySeat := func(key uuid.UUID, query func(db.ScanVersionParams) ([]mark, error)) {
		s.scan = func(from mark, size int) ([]mark, error) {
			return query(db.ScanVersionParams{Key: key, Seasons: seasons, At: from.FinishedAt, Before: from.ID, Size: size})
		}
	}
	switch model := cmp.Or(s.Model, s.Vs); {
	case s.Version != "":
		bySeat(uuid.MustParse(s.Version), func(p db.ScanVersionParams) ([]mark, error) { return marks(s.db.ScanVersion(ctx, p)) })
	case model != "":
		bySeat(uuid.MustParse(model), func(p db.ScanVersionParams) ([]mark, error) { return marks(s.db.ScanModel(ctx, db.ScanModelParams(p))) })
	case s.Owner != "":
		owner, err := s.db.OwnerByHandle(ctx, s.Owner)
		bySeat(owner.ID, func(p db.ScanVersionParams) ([]mark, error) { return marks(s.db.ScanOwner(ctx, db.ScanOwnerParams(p))) })
		return store.OrUnknown(err, "owner")
	case s.Map != "":
		boards, err := s.db.BoardsNamed(ctx, seasons, s.Map)
		s.scan = func(from mark, size int) ([]mark, error) {
			return marks(s.db.ScanBoards(ctx, boards, from.FinishedAt, from.ID, size))
		}
		return err
	default:
		s.scan = func(from mark, size int) ([]mark, error) {
			return s.db.ScanSeasons(ctx, seasons, from.FinishedAt, from.ID, size)
		}
	}
	return nil
}

func marks[Row ~struct {
	ID         uuid.UUID
	FinishedAt time.Time
}](rows []Row, err error) ([]mark, error) {
	return route.Each(rows, func(row Row) mark { return mark(row) }), err
}

// find returns up to want matches that pass the filters, and the cursor to go on from.
func (s *search) find(ctx context.Context, from mark, want int) (found []match, next string, err error) {
	for scanned, size := 0, min(want+1, scanStep); scanned < maxScanned; scanned, size = scanned+size, scanStep {
		page, err := s.page(ctx, from, size)
		if err != nil {
			return nil, "", err
		}
		// Two seats of one owner give a match twice.
		matches, err := s.matches(ctx, slices.Compact(route.Each(page, func(m mark) uuid.UUID { return m.ID })))
		if err != nil {
			return nil, "", err
		}
		for _, m := range matches {
			if m.row.FinishedAt.Before(s.Since) {
				return found, "", nil
			}
			if len(found) == want {
				return found, formatMark(from), nil
			}
			from = mark{ID: m.row.ID, FinishedAt: *m.row.FinishedAt}
			if passes, err := s.passes(ctx, m); err != nil {
				return nil, "", err
			} else if passes {
				found = append(found, m)
			}
		}
		if len(page) < size {
			return found, "", nil
		}
	}
	return found, formatMark(from), nil
}

func (s *search) sorted(ctx context.Context) ([]match, string, error) {
	offset, err := offsetOf(s.Page)
	if err != nil {
		return nil, "", err
	}
	found, _, err := s.find(ctx, newest, sortedAmong)
	key := map[string]func(match) float64{
		"closest": func(m match) float64 { return m.row.Margin },
		"longest": func(m match) float64 { return -float64(m.Turns) },
		"upset":   func(m match) float64 { return -m.row.Upset },
	}[s.Sort]
	slices.SortStableFunc(found, func(a, b match) int { return cmp.Compare(key(a), key(b)) })
	if found = found[min(offset, len(found)):]; len(found) > s.Limit {
		return found[:s.Limit], strconv.Itoa(offset + s.Limit), err
	}
	return found, "", err
}

func (s *search) passes(ctx context.Context, m match) (bool, error) {
	some := func(test func(client.Player) bool) bool { return slices.ContainsFunc(m.Players, test) }
	allows := func(filter, value string) bool { return filter == "" || strings.EqualFold(filter, value) }
	subject := func(p client.Player) bool {
		return allows(s.Version, p.VersionID) && allows(s.Model, p.ModelID) && allows(s.Owner, p.Owner) && allows(s.Outcome, outcome(m, p))
	}
	passes := m.row.Status == lifecycle.MatchRated && (s.Map == "" || s.Map == m.Map) && some(subject) && allows(s.Trial, strconv.FormatBool(m.IsTrial)) &&
		len(m.Players) >= s.PlayersMin && (s.PlayersMax == 0 || len(m.Players) <= s.PlayersMax) &&
		some(func(p client.Player) bool { return allows(s.Vs, p.ModelID) }) &&
		some(func(p client.Player) bool { return allows(s.Class, p.Class) && allows(s.Kind, p.Kind) }) &&
		(s.Ladder == season.OpenLadder || !some(func(p client.Player) bool { return !allows(s.Ladder, p.Class) }))
	if (s.Top > 0 || s.Sort == "upset") && hidesStandings(ctx, m.season) {
		return false, nil
	}
	if !passes || s.Top == 0 {
		return passes, nil
	}
	if s.best[m.season.ID] == nil {
		ids, _, err := s.tablePage(ctx, m.season, season.OpenLadder, 0, s.Top)
		if err != nil {
			return false, err
		}
		s.best[m.season.ID] = route.Each(ids, uuid.UUID.String)
	}
	return some(func(p client.Player) bool { return slices.Contains(s.best[m.season.ID], p.VersionID) }), nil
}

func outcome(m match, p client.Player) string {
	result := "win"
	for _, other := range m.Players {
		if other.Rank < p.Rank {
			return "loss"
		}
		if other.Rank == p.Rank && other.Seat != p.Seat {
			result = "draw"
		}
	}
	return result
}
