package simulator

import (
	"crypto/hmac"
	"net/http"
	"regexp"
	"strings"
	"time"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

const (
	errorEnvelope = "errorresponse"
	// maxExpiry is how far ahead expires may lie when timestamps are enforced.
	maxExpiry = 15 * time.Minute
)

var (
	errCredentials = &engine.Error{Code: engine.CodeUnauthorized,
		Text: "unable to verify user credentials and/or request signature"}
	readingCommand = regexp.MustCompile(`^(get|list|query|find|quota(IsEnabled|Summary|TariffList))`)
)

// authenticate checks a request in the server's order: expiry, key, role, and only then the signature.
// It also returns the outer key of the answer.
func (s *Server) authenticate(method string, sent map[string]string) (*call, string, error) {
	cmd := s.commands[sent["command"]]
	if _, named := sent["command"]; !named && sent["response"] == "json" {
		return nil, "null", errCredentials
	}
	if cmd == nil {
		return nil, errorEnvelope, errCredentials
	}
	strict := s.AtLeast("4.21") && s.settingBool("enforce.post.requests.and.timestamps")
	if strict && method != http.MethodPost && !readingCommand.MatchString(cmd.name) {
		return nil, cmd.envelope, failure(http.StatusBadRequest,
			"State changing command %s needs to be sent using POST request.", cmd.name)
	}
	folded := make(map[string]string, len(sent))
	for key, value := range sent {
		folded[strings.ToLower(key)] = value
	}
	keys := first(s, func(k *apiKeyPair) bool { return k.apiKey == folded["apikey"] })
	if keys == nil || folded["signature"] == "" || !keys.usable(s.Now()) || !s.inTime(folded, strict) {
		return nil, cmd.envelope, errCredentials
	}
	c := &call{Server: s, command: cmd, user: keys.user, caller: keys.user.account}
	c.Call = s.NewCall(cmd.envelope, c.isRoot())
	if !c.mayCall(find[*project](s, folded["projectid"])) {
		return nil, errorEnvelope, failure(engine.CodeForbiddenCommand,
			"The API [%s] does not exist or is not available for the account %s.", cmd.name, c.caller.name)
	}
	if err := c.throttle(); err != nil {
		return nil, cmd.envelope, err
	}
	if !hmac.Equal([]byte(folded["signature"]), []byte(engine.Sign(sent, keys.secretKey))) {
		return nil, cmd.envelope, errCredentials
	}
	return c, cmd.envelope, nil
}

func (s *Server) inTime(folded map[string]string, strict bool) bool {
	if folded["signatureversion"] != "3" {
		return !strict
	}
	expires, err := time.Parse("2006-01-02T15:04:05Z0700", folded["expires"])
	left := time.Until(expires)
	return err == nil && left >= 0 && (!strict || left <= maxExpiry)
}

func (c *call) mayCall(in *project) bool {
	if c.caller.rank() < c.command.role || c.caller.role.readOnly && !readingCommand.MatchString(c.command.name) {
		return false
	}
	if c.caller.role.denies(c.command.name) {
		return false
	}
	return c.isAdmin() || in == nil || in.Removed || in.memberFor(c.user) != nil
}

// A callWindow counts an account's calls until it ends.
type callWindow struct {
	end   time.Time
	calls int64
}

func (c *call) throttle() error {
	if c.isRoot() || !c.settingBool("api.throttling.enabled") {
		return nil
	}
	window := &c.caller.window
	if !c.Now().Before(window.end) {
		*window = callWindow{end: c.Now().Add(time.Duration(c.settingInt("api.throttling.interval")) * time.Second)}
	}
	if window.calls++; window.calls > c.settingInt("api.throttling.max") {
		return engine.TooManyCalls(window.end.Sub(c.Now()))
	}
	return nil
}
