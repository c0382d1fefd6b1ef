// Package schedule decides who meets whom and when: on the open ladder, in rounds,
// finals and gauntlets. It also closes a season.
package schedule

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
)

const (
	// MaxFailuresPerMinute pauses a season's pairing, so that a broken engine
	// does not fill the database with failed matches.
	MaxFailuresPerMinute = 20

	// In a season with more versions than this, pairing reads only the neediest
	// and their neighbours by rating, so that its cost does not grow with the field.
	poolSize      = 128
	neighbours    = 8
	maxHosts      = 32
	recentPerHost = 12
)

// FillQueue tops up the season's queue, and lends idle slots to owners who rest.
// Content says that nothing is in flight and that no version is owed a match that could be made.
func FillQueue(ctx context.Context, t *season.Tx, justRated int) (queued int, content bool, err error) {
	q, err := readBacklog(ctx, t, justRated)
	if err != nil || q.Failures >= MaxFailuresPerMinute || q.room <= 0 {
		return 0, false, err
	}
	queued, paired, err := topUp(ctx, t, q)
	if idle := min(q.idleForResting(), q.room); err == nil && queued == 0 && idle > 0 {
		q.lending, q.room = true, idle
		queued, paired, err = topUp(ctx, t, q)
	}
	return queued, paired && queued+len(q.matches) == 0, err
}

// topUp queues planned matches, and then new ones. Paired is false if the season can make none.
func topUp(ctx context.Context, t *season.Tx, q backlog) (queued int, paired bool, err error) {
	planned, err := t.DB.PlannedMatches(ctx, t.ID, q.withoutRoom(), (q.room+1)/2)
	if err != nil {
		return 0, false, err
	}
	if err := queue.Release(ctx, t, planned); err != nil {
		return 0, false, err
	}
	q.room -= len(planned)
	if state := season.State(t.Season, t.Now); state == lifecycle.SeasonScheduled || state == lifecycle.SeasonClosed || q.room == 0 {
		return len(planned), false, nil
	}
	boards, err := t.DB.BoardsInPlay(ctx, t.ID)
	if err != nil || len(boards) == 0 {
		return len(planned), false, err
	}
	pair := pairRivals
	if t.Solo {
		pair = pairSolo
	}
	bookings, err := pair(ctx, t, q, boards)
	if err == nil {
		_, err = queue.Book(ctx, t, lifecycle.LadderMatch, nil, bookings)
	}
	return len(planned) + len(bookings), true, err
}

func pairRivals(ctx context.Context, t *season.Tx, q backlog, boards []db.BoardsInPlayRow) ([]queue.Booking, error) {
	running, _, err := season.Rounds(ctx, t.DB, t.ID)
	if err != nil || running != nil && isFinals(*running) { // The finals are drawn ahead, and not by rating.
		return nil, err
	}
	field, err := neediest(ctx, t, q)
	if err != nil {
		return nil, err
	}
	d := demand{backlog: q, rules: t.Rules(), round: running}
	bookings, err := pairFor(ctx, t, d, field, boards, q.room)
	if idle := idleSlots(t, q); err == nil && len(bookings) == 0 && idle > 0 {
		d.fill = t.Spec.Fill.Games
		return pairFor(ctx, t, d, field, boards, min(idle, q.room))
	}
	return bookings, err
}

// idleSlots is how many matches the fill may add. With no headroom it keeps one
// waiting for each slot, and one for the season however busy the others are.
func idleSlots(t *season.Tx, q backlog) int {
	fill, policy := t.Spec.Fill, t.Rules().Closure.Policy
	closing := season.State(t.Season, t.Now) == lifecycle.SeasonSettling && (policy == "settle" || policy == "deadline")
	switch {
	case !fill.Enabled || closing || q.Slots == 0:
		return 0
	case fill.Headroom > 0:
		return q.Slots - fill.Headroom - q.TakenByOthers - q.unplayed
	}
	return max(2*q.Slots-q.TakenByOthers, 1) - q.unplayed
}

// neediest reads enough versions that some have room, however many are playing.
func neediest(ctx context.Context, t *season.Tx, q backlog) ([]db.Rating, error) {
	rows, err := t.DB.Neediest(ctx, t.ID, poolSize+len(q.inFlight))
	return distinct(rows), err
}

func distinct(rows []db.Rating) []db.Rating {
	return lo.UniqBy(rows, func(r db.Rating) uuid.UUID { return r.VersionID })
}

func pairFor(ctx context.Context, t *season.Tx, d demand, field []db.Rating, boards []db.BoardsInPlayRow, room int) ([]queue.Booking, error) {
	hosts := slices.DeleteFunc(slices.Clone(field), func(r db.Rating) bool { return d.of(r).Want == 0 })
	if len(hosts) == 0 {
		return nil, nil
	}
	doubt := func(r db.Rating) float64 { return r.Sigma * r.Sigma / float64(1+d.inFlight[r.VersionID]) }
	slices.SortFunc(hosts, func(a, b db.Rating) int { return cmp.Compare(doubt(b), doubt(a)) })
	var ids []uuid.UUID
	var mus []float64
	for _, host := range hosts[:min(len(hosts), room, maxHosts)] {
		ids, mus = append(ids, host.VersionID), append(mus, host.Mu)
	}
	if len(field) >= poolSize && !pairsBlind(t) {
		near, err := t.DB.Neighbours(ctx, mus, t.ID, neighbours)
		if err != nil {
			return nil, err
		}
		field = distinct(append(slices.Clone(field), near...))
	}
	recent, err := t.DB.RecentMatches(ctx, ids, recentPerHost)
	if err != nil {
		return nil, err
	}
	for _, m := range d.matches {
		recent = append(recent, db.RecentMatchesRow{BoardID: m.BoardID, Versions: m.Versions})
	}
	return bookingsOf(t, ladder.Pair(poolOf(t, d, field, boards, recent), t.Rules(), room, t.Rand)), nil
}

// pairsBlind reports whether rivals are chosen with no regard to their strength.
// Whom one meets would otherwise tell one's neighbours in a hidden table.
func pairsBlind(t *season.Tx) bool { return t.Rules().Standings.Visibility == "hidden_until_close" }

func poolOf(t *season.Tx, d demand, field []db.Rating, boards []db.BoardsInPlayRow, recent []db.RecentMatchesRow) ladder.Pool {
	rules := t.Rules().Pairing
	pool := ladder.Pool{OwnerRoom: map[uuid.UUID]int{}}
	for _, r := range field {
		if pairsBlind(t) {
			r.Mu = 0
		}
		pool.Contenders = append(pool.Contenders, d.of(r))
		pool.OwnerRoom[r.OwnerID] = d.ownerRoom(r.OwnerID, rules.QueueShareMax)
	}
	for _, board := range boards {
		pool.Boards = append(pool.Boards, ladder.Board{ID: board.ID, Seats: board.Players})
	}
	for _, m := range recent {
		pool.Recent = append(pool.Recent, ladder.Pairing{Board: m.BoardID, Seats: m.Versions})
	}
	return pool
}
