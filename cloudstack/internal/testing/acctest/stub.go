package acctest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// An Answer is one reply of a [Stub].
type Answer struct {
	status int
	body   string
}

// Success answers with this JSON object inside the command's envelope.
func Success(object string) Answer { return Answer{http.StatusOK, object} }

// Refusal answers with one of CloudStack's errors.
func Refusal(code int, text string) Answer {
	return Answer{code, fmt.Sprintf(`{"errorcode":%d,"errortext":%q}`, code, text)}
}

// Send writes the answer as the reply to a command.
func (a Answer) Send(reply http.ResponseWriter, command string) {
	reply.WriteHeader(a.status)
	//nolint:gosec // No browser reads this.
	_, _ = fmt.Fprintf(reply, `{"%sresponse":%s}`, strings.ToLower(command), a.body)
}

// Answers gives the replies to each command in their order. The last one is repeated.
type Answers map[string][]Answer

// Stub returns the client of a loopback server that gives these answers, for unit tests of what the simulator never
// says. The test fails if another command is sent, or if an answer is not asked for.
func Stub(t testing.TB, answers Answers) *api.Client {
	t.Helper()
	var mu sync.Mutex
	sent := map[string]int{}
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		command := request.FormValue("command")
		answer := Refusal(api.CodeInternal, "the stub has no answer")
		if known := answers[command]; assert.NotEmpty(t, known, "%s was not expected", command) {
			answer = known[min(sent[command], len(known)-1)]
		}
		sent[command]++
		answer.Send(reply, command)
	}))
	t.Cleanup(func() {
		server.Close()
		for command, known := range answers {
			assert.GreaterOrEqual(t, sent[command], len(known), "%s was sent too seldom", command)
		}
	})
	client, err := api.New(api.Config{
		URL: server.URL + "/client/api", APIKey: "stub-key", SecretKey: "stub-secret", RequestTimeout: 5 * time.Minute,
	})
	require.NoError(t, err)
	return client
}
