package lifecycle

// A CheckStatus is how far a worker's check has come.
type CheckStatus string

// The statuses of a check, in their order.
const (
	CheckPending  CheckStatus = "pending"  // it waits for a worker
	CheckRunning  CheckStatus = "running"  // a worker holds its lease
	CheckReported CheckStatus = "reported" // the worker has answered
	CheckFailed   CheckStatus = "failed"   // no worker could answer
	CheckJudged   CheckStatus = "judged"   // a server has acted on either
)

// A CheckKind says what a check is of.
type CheckKind string

// The kinds of check.
const (
	AdmissionCheck CheckKind = "admission" // a version
	BoardCheck     CheckKind = "board"     // a season's board
	CartridgeCheck CheckKind = "cartridge" // an uploaded bundle
	ReplayCheck    CheckKind = "replay"    // a match, which is played again
)

// An UploadStatus is what became of the check of a board or a cartridge.
type UploadStatus string

// The statuses of a board or a cartridge.
const (
	Checking UploadStatus = "checking"
	Accepted UploadStatus = "accepted"
	Refused  UploadStatus = "refused"
	Replaced UploadStatus = "replaced" // an accepted cartridge whose engine was uploaded again
)
