package site

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

// maxBoardFiles bounds one upload, as each board waits for its verdict.
const maxBoardFiles = 50

func (s *site) addAdminBoards(pages *page.Site) {
	pages.Handle("GET "+adminSeason+"/boards", s.seasonTab("admin-boards", "Boards", s.seasonBoards))
	pages.HandleUpload("POST "+adminSeason+"/boards", maxUploadBytes, uploadBoards)
	pages.Handle("POST "+adminSeason+"/boards/{board}", func(r *page.Request) (page.Answer, error) {
		_, err := r.API.ToggleBoard(r.Context(), seasonID(r), r.PathValue("board"), r.Checked("enabled"))
		return done(toggled(r, r.PathValue("board")), err)
	})
	pages.Handle("POST "+adminSeason+"/boards/{board}/remove", func(r *page.Request) (page.Answer, error) {
		return done(r.PathValue("board")+" is removed.", r.API.RemoveBoard(r.Context(), seasonID(r), r.PathValue("board")))
	})
	pages.Handle("GET "+adminSeason+"/baselines", s.seasonTab("admin-baselines", "Baselines", seasonBaselines))
	pages.HandleUpload("POST "+adminSeason+"/baselines", maxUploadBytes, func(r *page.Request) (page.Answer, error) {
		api, err := s.entrySender(r)
		if err == nil {
			_, err = api.UploadBaseline(r.Context(), seasonID(r), r.Field("name"), client.Files{}, r.Checked("enabled"))
		}
		return done("Uploaded.", err)
	})
	pages.Handle("POST "+adminSeason+"/baselines/{name}", func(r *page.Request) (page.Answer, error) {
		_, err := r.API.ToggleBaseline(r.Context(), seasonID(r), r.PathValue("name"), r.Checked("enabled"))
		return done(toggled(r, r.PathValue("name")), err)
	})
	pages.Handle("POST "+adminSeason+"/shipped", func(r *page.Request) (page.Answer, error) {
		if !r.Form.Has("boards") && !r.Form.Has("baselines") {
			return nil, refusal.Invalid.New("invalid_request", "tick at least one")
		}
		_, err := r.API.AddShipped(r.Context(), seasonID(r), client.Shipped{Boards: r.Form["boards"], Baselines: r.Form["baselines"]})
		return done("Added. Each goes into play once it has passed its checks.", err)
	})
}

func toggled(r *page.Request, name string) string {
	if r.Checked("enabled") {
		return name + " is in play."
	}
	return name + " is out of play."
}

func (s *site) seasonBoards(r *page.Request, season client.Season) (data, error) {
	boards, err := r.API.Boards(r.Context(), season.ID(), client.BoardQuery{Boards: true})
	if err != nil {
		return nil, err
	}
	bundle, err := s.bundle(r, season.EngineDigest)
	if err != nil {
		return nil, err
	}
	slices.Reverse(boards) // What was just uploaded comes first.
	return data{"Boards": boards, "Shipped": boardOffers(bundle.Boards(), season, boards)}, nil
}

// An offer is a board or a baseline of the game's own that a season could add.
type offer struct {
	Name   string
	Ticked bool
}

// boardOffers lists the shipped boards that a season lacks and could take. A
// season never mixes boards of one seat with others, so only one sort is ticked.
func boardOffers(shipped []cartridge.Board, season client.Season, has []client.Board) (offers []offer) {
	decided := season.MatchesPlayed > 0 || slices.ContainsFunc(has, func(b client.Board) bool { return b.Status != client.Refused })
	solo := season.Solo
	if !decided {
		solo = !slices.ContainsFunc(shipped, func(b cartridge.Board) bool { return b.Players > 1 })
	}
	for _, board := range shipped {
		fits := (board.Players == 1) == solo
		if (fits || !decided) && !slices.ContainsFunc(has, func(b client.Board) bool { return b.MapID == board.ID }) {
			offers = append(offers, offer{board.ID, fits})
		}
	}
	return offers
}

// uploadBoards sends every file, and reports each that is refused by its name.
func uploadBoards(r *page.Request) (page.Answer, error) {
	files, err := filesOf(r, "boards")
	if err != nil {
		return nil, err
	}
	if len(files) > maxBoardFiles {
		return nil, refusal.Invalid.New("too_many_files", "send at most %d boards at a time, or use `rung boards upload`", maxBoardFiles)
	}
	var refusals []string
	for _, file := range files {
		board, err := file.Bytes()
		if err != nil {
			return nil, err
		}
		_, err = r.API.UploadBoard(r.Context(), seasonID(r), board, client.BoardOptions{Enabled: r.Checked("enabled"), Hidden: r.Checked("hidden")})
		refusal, refused := errors.AsType[*client.Error](err)
		switch {
		case err == nil:
		case refused && slices.Contains([]int{http.StatusUnprocessableEntity, http.StatusConflict, http.StatusRequestEntityTooLarge, http.StatusBadRequest}, refusal.Status):
			refusals = append(refusals, file.Name+": "+refusal.Error())
		default:
			return nil, err
		}
	}
	if len(refusals) == 0 {
		return done("Uploaded. Each board shows its verdict below.", nil)
	}
	if taken := len(files) - len(refusals); taken > 0 {
		refusals = append(refusals, fmt.Sprintf("The other %d went through.", taken))
	}
	return nil, refusal.Invalid.New("board_refused", "%s", strings.Join(refusals, "\n"))
}

func seasonBaselines(r *page.Request, season client.Season) (data, error) {
	baselines, err := r.API.Baselines(r.Context(), season.ID())
	if err != nil {
		return nil, err
	}
	shipped, err := r.API.Shipped(r.Context(), season.EngineDigest)
	var offers []offer
	for _, name := range shipped.Baselines {
		if !slices.ContainsFunc(baselines, func(baseline client.Baseline) bool { return baseline.Slug == name }) {
			offers = append(offers, offer{name, true})
		}
	}
	return data{"Baselines": baselines, "Shipped": offers}, err
}
