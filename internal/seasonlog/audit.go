package seasonlog

// An Audit is what folding a log again has shown. It is clean if it has no findings.
type Audit struct {
	Lines    int64 `json:"lines"`
	Matches  int   `json:"matches"`
	Voided   int   `json:"voided"`
	Versions int   `json:"versions"`
	// Fitted says that the final standings were recomputed too.
	Fitted  bool `json:"fitted"`
	Replays int  `json:"replays"`
	// Expired counts the replays that retention has deleted.
	Expired    int      `json:"expired"`
	LargestGap float64  `json:"largest_gap"`
	Findings   []string `json:"findings"`
}
