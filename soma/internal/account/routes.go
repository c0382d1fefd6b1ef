package account

import (
	"context"
	"net/http"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/sheet"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// ownRoutes are those with which people get in, and look after their accounts and teams.
func (s *Service) ownRoutes(api *web.API) {
	const signingIn, accounts, teams web.Tag = "Signing in", "Accounts", "Teams"
	web.Custom(api, signingIn.Op(auth.Public, "POST /users", "sign-up", "Make an account and sign in").Creating(), s.signUp)
	web.Custom(api, signingIn.Op(auth.Public, "POST /sessions", "sign-in", "Sign in with a password").Creating(), s.signIn)
	web.Custom(api, signingIn.Op(auth.Reader, "DELETE /session", "sign-out", "Revoke the session or token in use"), s.signOut)
	web.Route(api, signingIn.Op(auth.Public, "POST /links/inspect", "inspect-link", "See whose invitation or reset link a token is"), s.inspectLink)
	web.Custom(api, signingIn.Op(auth.Public, "POST /links/redeem", "redeem-link", "Set a password with a link, and sign in").Creating(), s.redeemLink)
	web.Route(api, signingIn.Op(auth.Submitter, "POST /links/accept", "accept-link", "Take an invitation's place in its season with your own account"), s.acceptLink)
	web.Route(api, signingIn.Op(auth.Public, "GET /auth-providers", "list-auth-providers", "The ways to sign in"), s.listProviders)
	web.Custom(api, signingIn.Op(auth.Public, "GET /auth/{provider}", "start-auth", "Send a browser to a provider").Answering(http.StatusSeeOther), s.startFlow)
	web.Custom(api, signingIn.Op(auth.Public, "GET /auth/{provider}/callback", "finish-auth", "Where a provider sends the browser back").Answering(http.StatusSeeOther), s.finishFlow)

	web.Route(api, accounts.Op(auth.Reader, "GET /me", "get-me", "Your account"), s.me)
	web.Route(api, accounts.Op(auth.Submitter, "PATCH /me", "change-me", "Change your name"), s.changeMe)
	web.Act(api, accounts.Op(auth.InPerson, "PUT /me/password", "change-password", "Set your password and end your other sessions and your access keys"), s.changePassword)
	web.Custom(api, accounts.Op(auth.InPerson, "DELETE /me", "delete-me", "Delete your account"), s.deleteMe)
	web.Route(api, accounts.Op(auth.Public, "GET /profiles/{username}", "get-profile", "A user or a team, with their models"), s.profile)
	web.Route(api, accounts.Op(auth.Reader, "GET /sessions", "list-sessions", "Your sessions"), s.sessions)
	web.Act(api, accounts.Op(auth.Submitter, "DELETE /sessions/{id}", "revoke-session", "End a session of yours"), s.revoke(kindSession))
	web.Route(api, accounts.Op(auth.Reader, "GET /tokens", "list-tokens", "Your API tokens, and then your access keys to the Arcade"), s.tokens)
	web.Route(api, accounts.Op(auth.InPerson, "POST /tokens", "create-token", "Make an API token").Creating(), s.createToken)
	web.Act(api, accounts.Op(auth.Submitter, "DELETE /tokens/{id}", "revoke-token", "Revoke an access key of yours, or an API token and the keys that it made"), s.revoke(kindToken, kindAccessKey))

	web.Route(api, teams.Op(auth.Reader, "GET /teams", "list-teams", "Your teams, and those that invite you"), s.teams)
	web.Route(api, teams.Op(auth.Submitter, "POST /teams", "create-team", "Make a team with you in it").Creating(), s.createTeam)
	web.Route(api, teams.Op(auth.Submitter, "PUT /teams/{team}/members/{handle}", "add-member", "Invite someone, or accept your own invitation"), s.addMember)
	web.Act(api, teams.Op(auth.Submitter, "DELETE /teams/{team}/members/{handle}", "remove-member", "Leave a team, or take back an invitation"), s.removeMember)
}

// adminRoutes are those that run the server and a season's list.
func (s *Service) adminRoutes(api *web.API) {
	const administration, participants web.Tag = "Administration", "Participants"
	web.Act(api, administration.Op(auth.Admin, "GET /admin-check", "check-admin", "Answer 204 to an admin, for a proxy that guards other services"), nothing)
	web.Route(api, administration.Op(auth.Admin, "GET /admin/users", "list-users", "List accounts"), s.users)
	web.Route(api, administration.Op(auth.Admin, "POST /admin/users", "invite-user", "Make an account, and a link with which to take it over").Creating(), s.inviteUser)
	web.Route(api, administration.Op(auth.Admin, "GET /admin/users/{id}", "get-user", "An account"), s.user)
	web.Route(api, administration.Op(auth.Admin, "PATCH /admin/users/{id}", "change-user", "Change a role, or suspend an account"), s.changeUser)
	web.Act(api, administration.Op(auth.Admin, "DELETE /admin/users/{id}", "delete-user", "Delete an account"), s.deleteUser)
	web.Route(api, administration.Op(auth.SeasonAdmin, "POST /admin/users/{id}/reset", "reset-password", "Make a link that sets a new password").Creating(), s.resetLink)
	web.Route(api, administration.Op(auth.Public, "GET /trust-keys", "list-trust-keys", "The keys whose signatures let a cartridge run"), s.trustKeys)
	web.Route(api, administration.Op(auth.Admin, "POST /trust-keys", "trust-key", "Trust a key").Creating(), s.trustKey)
	web.Act(api, administration.Op(auth.Admin, "DELETE /trust-keys/{id}", "retire-trust-key", "Stop trusting a key"), s.retireKey)
	web.Route(api, administration.Op(auth.Admin, "GET /admin/audit", "get-audit-log", "What admins have done, newest first"), s.auditLog)
	web.Route(api, administration.Op(auth.SeasonAdmin, "GET S/audit", "get-season-audit-log", "What admins have done to a season"), s.seasonAuditLog)

	web.Route(api, participants.Op(auth.SeasonAdmin, "GET S/participants", "list-participants", "A season's participants"), s.participants)
	web.Route(api, participants.Op(auth.SeasonAdmin, "POST S/participants", "add-participants", "Admit users by handle"), s.addParticipants)
	web.Act(api, participants.Op(auth.SeasonAdmin, "DELETE S/participants", "remove-participants", "Take users off the list"), s.removeParticipants)
	web.Route(api, participants.Op(auth.SeasonAdmin, "POST S/invitations", "invite-participants", "Admit everyone in a CSV or .xlsx file, making accounts and teams").Taking(sheet.MaxBytes), s.invite)
	web.Act(api, participants.Op(auth.SeasonAdmin, "POST S/confirmations", "confirm-participants", "Give waiting rows to the existing accounts that they name"), s.confirm)
	web.Route(api, participants.Op(auth.SeasonAdmin, "GET S/admins", "list-season-admins", "A season's own admins"), s.seasonAdmins)
	web.Act(api, participants.Op(auth.Admin, "POST S/admins", "add-season-admins", "Let users administer a season"), s.addSeasonAdmins)
	web.Act(api, participants.Op(auth.Admin, "DELETE S/admins", "remove-season-admins", "Take that right away"), s.removeSeasonAdmins)
}

func nothing(context.Context, *route.None) error { return nil }
