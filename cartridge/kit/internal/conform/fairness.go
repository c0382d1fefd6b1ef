package conform

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/internal/plugin"
)

const (
	// A board gets the fewest matches in which a seat can stand out, and more
	// while its fuel lasts. Larger boards are tried while the game's fuel lasts.
	fewestMatches, mostMatches = 40, 400
	boardFuel, gameFuel        = 1_000_000_000, 3_000_000_000

	fairnessTurns = 100

	// A seat is favoured when its lead is this many standard deviations from
	// none, which a fair seat's is about once in 150,000 tries.
	mostDeviations = 4.5
)

func (s *suite) fairness() (string, error) {
	if !s.game.Manifest.Symmetric {
		return "", skip("the game declares its seats unequal")
	}
	var tried []string
	var fuel int64
	for _, board := range s.sampleBoards() {
		if board.Players == 1 || fuel > gameFuel {
			continue
		}
		var spent cost
		ranks, err := s.rankAtRandom(board, &spent)
		if err == nil {
			err = judgeSeats(ranks)
		}
		if err != nil {
			return "", fmt.Errorf("board %s: %w", board.ID, err)
		}
		tried, fuel = append(tried, fmt.Sprintf("%d matches on %s", len(ranks), board.ID)), fuel+spent.fuel
	}
	if tried == nil {
		return "", skip("every board has one seat")
	}
	return "no seat is favoured in " + strings.Join(tried, ", "), nil
}

// judgeSeats sets each seat's rank against the mean of its match.
func judgeSeats(matches [][]int) error {
	for seat := range matches[0] {
		var ranks, lead, squares float64
		for _, match := range matches {
			var ahead float64
			for _, rank := range match {
				ahead += float64(rank - match[seat])
			}
			ranks, lead, squares = ranks+float64(match[seat]), lead+ahead, squares+ahead*ahead
		}
		if math.Abs(lead) > mostDeviations*math.Sqrt(squares) {
			count := float64(len(matches))
			return fail("under random play with seeds 1 to %d, seat %d's mean rank is %.2f and that of all seats %.2f; "+
				"make the seats equal, or declare symmetric = false",
				len(matches), seat, ranks/count, (ranks+lead/float64(len(matches[0])))/count)
		}
	}
	return nil
}

// rankAtRandom returns the ranks of many matches. It plays one, and then waves
// as large as that one shows will fit.
func (s *suite) rankAtRandom(board cartridge.Board, spent *cost) (ranks [][]int, err error) {
	limits := s.game.Engine().Limits()
	room := min(limits.MaxRequestBytes, limits.MaxResponseBytes) / 8
	for size := 1; len(ranks) < fewestMatches || len(ranks) < mostMatches && spent.fuel < boardFuel; {
		seeds := lo.RangeFrom(uint64(len(ranks)+1), min(size, mostMatches-len(ranks)))
		results, err := s.playWave(board, seeds, spent)
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			ranks = append(ranks, result.Ranks)
		}
		size = max(1, min(room/spent.matchBytes, fewestMatches/2))
	}
	return ranks, nil
}

// cost is the fuel of many calls, and the most bytes that a match took in one.
type cost struct {
	fuel       int64
	matchBytes int
}

func (s *suite) playWave(board cartridge.Board, seeds []uint64, spent *cost) ([]cartridge.Result, error) {
	ask := func(c Call, answer any) error {
		e, err := s.ask(c, answer)
		spent.fuel += e.usage.Fuel
		spent.matchBytes = max(spent.matchBytes, len(e.Input)/len(seeds), len(e.output)/len(seeds))
		return err
	}
	random := rand.New(rand.NewPCG(seeds[0], 1))
	turns := min(fairnessTurns, s.game.Manifest.Limits.MaxTurns)
	var wave progress
	if err := ask(newCall(plugin.Worldgen, object{"seeds": seeds, "map": board.JSON, "max_turns": turns}), &wave); err != nil {
		return nil, err
	}
	for range turns {
		var seen observation
		observe := observeCall(wave.State)
		if err := ask(observe, &seen); err != nil {
			return nil, err
		} else if len(seen.Views) == 0 {
			break
		}
		actions, err := s.choose(observe, seen.Views, random)
		if err == nil {
			err = ask(stepCall(wave.State, actions), &wave)
		}
		if err != nil {
			return nil, err
		}
	}

	var answer struct{ Results []cartridge.Result }
	finish := finishCall(wave.State)
	if err := ask(finish, &answer); err != nil {
		return nil, err
	}
	whole := len(answer.Results) == len(seeds)
	for _, result := range answer.Results {
		whole = whole && len(result.Ranks) == board.Players
	}
	if !whole {
		return nil, finish.fail("finish must give %d results, each with %d ranks", len(seeds), board.Players)
	}
	return answer.Results, nil
}
