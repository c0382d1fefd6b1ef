package kalam

import (
	"cmp"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/ladder"
)

// SeasonTerms returns a game's terms as a season's rules change them.
func SeasonTerms(t terms.Terms, rules ladder.Rules) terms.Terms {
	execution := rules.Execution
	t = t.WithTurnMS(cmp.Or(execution.TurnMS, t.TurnMS)).WithBankMS(execution.BankMS)
	t.MaxTurns = cmp.Or(execution.MaxTurns, t.MaxTurns)
	t.StrikeCeiling = cmp.Or(rules.Pairing.ForfeitStrikes, t.StrikeCeiling)
	t.AdapterOps = cmp.Or(rules.Graph.AdapterOpsMax, t.AdapterOps)
	t.Program.MemoryBytes = cmp.Or(execution.ProgramMemoryBytes, t.Program.MemoryBytes)

	own := execution.ByKind
	for kind, clock := range map[string]ladder.ProgramRules{
		entry.KindModel:      {TurnMS: own.Model.TurnMS},
		entry.KindProgram:    own.Program,
		entry.KindPython:     own.Python,
		entry.KindJavaScript: own.JavaScript,
	} {
		if clock != (ladder.ProgramRules{}) {
			t = t.WithAllowance(kind, terms.Allowance(clock))
		}
	}
	return t
}
